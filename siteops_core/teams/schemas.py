from typing import Any

from pydantic import model_validator

from siteops_core.accounts.defaults import Defaults
from siteops_core.accounts.models import Level
from siteops_core.accounts.overview import AccountDomain
from siteops_core.accounts.schemas import Metrics
from siteops_core.auth.users import UserEmail
from siteops_core.base.schemas import Done, Input, Line, Name, OptionalId, Reply


class AccountFields(Input):
    name: Name | None = None
    billing_user_id: OptionalId = None
    """A member, who becomes the owner."""


class AccountChange(Input):
    account: AccountFields


class ChangedAccount(Reply):
    account_id: int
    name: str
    billing_user_id: int | None


class AccountChanged(Reply):
    account: ChangedAccount


class AccountDefaults(Defaults):
    """The fields may also be wrapped, as `{"defaults": {...}}`."""

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, value: Any) -> Any:
        return value["defaults"] if isinstance(value, dict) and "defaults" in value else value


class LevelChoice(Input):
    level: Line


class LevelSet(Done):
    level: Level


class NewInvite(Input):
    invite: UserEmail
    level: Line = ""
    """`full` (the default), `sites-only` or `domains-only`."""


class InviteKey(Input):
    account: OptionalId = None
    token: Line = ""


class Message(Reply):
    message: str


class InvitingAccount(Reply):
    account_id: int
    name: str
    metrics: Metrics


class InvitedSite(Reply):
    site_id: int
    name: str


class InvitePreview(Reply):
    """What the invite's level would show."""

    account: InvitingAccount
    level: Level
    sites: list[InvitedSite]
    domains: list[AccountDomain]
