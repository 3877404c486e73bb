from enum import StrEnum
from typing import Annotated

from pydantic import AliasChoices, Field

from siteops_core.base.caller import Right, Scope
from siteops_core.base.schemas import (
    BlankIsNone,
    Done,
    Id,
    Input,
    Line,
    Name,
    NullIsBlank,
    NumberAsText,
    Reply,
    TimeText,
    UnixTime,
)
from siteops_core.organization.accounts.schemas import AccountIds
from siteops_core.organization.sign_in.passwords import NewPassword
from siteops_core.organization.users.identity import NewUser, UserEmail
from siteops_core.organization.users.limits import PasswordLimits, SiteChoice


class Role(StrEnum):
    ADMINISTRATOR = "administrator"
    STAFF = "staff"
    CUSTOMER = "customer"


class AssignedSites(Reply):
    site_ids: list[int] | None = None
    labels: list[str] | None = None


class UserRecord(Reply):
    user_id: int
    username: str
    name: str
    first_name: str
    last_name: str
    email: str
    roles: list[str]
    role: Role
    sites: AssignedSites | None
    """The sites of a member of staff who does not have them all."""
    account_ids: list[int]
    created_at: TimeText


class Pin(Input):
    site_id: Id
    environment_id: Id


class Me(UserRecord):
    read_only: bool
    """The request came with a read-only application password."""
    email_confirmed: bool
    tfa_enabled: bool
    legacy_ui: bool
    pins: list[Pin]
    rights: list[Right]
    """Those held in at least one account, for a client to choose what to offer. An administrator has all."""


class UserAdded(Reply):
    user_id: int


class Confirmed(Input):
    current_password: Annotated[str, Field(max_length=1000), NullIsBlank] = ""
    """A browser session needs it, or else `tfa_code`, to change how its user signs in."""
    tfa_code: Annotated[Line, NumberAsText, NullIsBlank] = ""


class InvitedUser(NewUser, Confirmed):
    account_ids: AccountIds = []
    """Accounts to join at the `full` level."""
    role: Role = Role.CUSTOMER
    sites: SiteChoice | None = None
    """For staff: only these sites. By default they have all."""


class UserChange(Confirmed):
    """Fields that are left out stay as they are."""

    ignored = ("user_id",)

    name: Name | None = None
    email: UserEmail | None = None
    first_name: Line | None = None
    last_name: Line | None = None
    account_ids: AccountIds | None = None
    """Replaces the user's accounts. Levels in those that stay are kept."""
    role: Role | None = None
    sites: SiteChoice | None = None
    """For staff: only these sites. Null gives them all."""


class ProfileChange(Confirmed):
    display_name: Name | None = Field(default=None, validation_alias=AliasChoices("display_name", "name"))
    first_name: Line | None = None
    last_name: Line | None = None
    email: UserEmail | None = None
    new_password: Annotated[NewPassword | None, BlankIsNone] = None


class Profile(Reply):
    display_name: str = Field(validation_alias="name")
    first_name: str
    last_name: str
    email: str


class ProfileChanged(Reply):
    profile: Profile


class Switch(Input):
    enabled: bool


class Subscribed(Done):
    message: str


class LegacyUi(Reply):
    legacy_ui: bool


class Pinned(Done):
    pins: list[Pin]


class DocsQuery(Input):
    format: Line = ""
    """`html` for `{"html": ...}`. By default a Markdown file."""


class NewApplicationPassword(Confirmed, PasswordLimits):
    name: Line = ""


class ApplicationPasswordRecord(Reply):
    uuid: str
    name: str
    created: UnixTime
    last_used: UnixTime | None
    """To within ten minutes."""
    read_only: bool = False
    scopes: list[Scope] | None = None
    site_ids: list[int] | None = None
    labels: list[str] | None = None
    expires_at: TimeText | None = None


class IssuedPassword(Reply):
    uuid: str
    name: str
    created: UnixTime
    password: str
    """It is shown only now."""
