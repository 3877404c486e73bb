from typing import Annotated, Any

from pydantic import Field, model_validator

from siteops_core.base.schemas import Done, Ids, Input, Line, Name, OptionalId, Reply, or_records_with, unwrapped
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.accounts.models import Level
from siteops_core.organization.users.identity import UserEmail


class NewAccount(Input):
    name: Name


class AccountAdded(Reply):
    account_id: int


class Metrics(Reply):
    sites: int = 0
    users: int = 0
    domains: int = 0
    outstanding_invoices: int = 0


class AccountListing(Reply):
    account_id: int
    name: str
    billing_user_id: int | None
    defaults: dict[str, Any]
    """Empty below the `full` level, as is `plan_name`."""
    metrics: Metrics = Field(default_factory=Metrics)
    plan_name: str
    filtered: bool = True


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
        return (
            value["defaults"]
            if isinstance(value, dict) and value.keys() == {"defaults"}
            else unwrapped(value, "defaults")
        )


class LevelChoice(Input):
    level: Line


class LevelSet(Done):
    level: Level


class Invitee(Input):
    invite: UserEmail


class NewInvite(Invitee):
    level: Line = ""
    """`full` (the default), `sites-only` or `domains-only`."""


class InviteKey(Input):
    account: OptionalId = None
    token: Line = ""


class Message(Reply):
    message: str


AccountIds = Annotated[Ids, or_records_with("account_id")]
