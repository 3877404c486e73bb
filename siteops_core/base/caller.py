"""Who is acting, and the rights that an endpoint can ask of them."""

from dataclasses import dataclass
from enum import StrEnum


class Right(StrEnum):
    """All but the first three are held per account, and are checked against each record that a path names."""

    PUBLIC = "public"
    LOGIN = "login"
    ADMIN = "admin"
    SITES = "sites"
    OWN_SITES = "own_sites"
    """As `SITES`, but a share does not give it."""
    DOMAINS = "domains"
    VIEW_BILLING = "view_billing"
    MANAGE_BILLING = "manage_billing"
    SEND_REPORTS = "send_reports"
    MANAGE_REPORTS = "manage_reports"
    MANAGE_DEFAULTS = "manage_defaults"
    MANAGE_USERS = "manage_users"


@dataclass(frozen=True, slots=True)
class Caller:
    user_id: int | None = None
    is_admin: bool = False
    in_dashboard: bool = False
    """The request carried the dashboard's nonce, so work that it starts is never waited for."""


ANONYMOUS = Caller()
SYSTEM = Caller(is_admin=True)
