from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, TypeAdapter, ValidationError, model_validator
from typing_extensions import TypedDict

from siteops_core.base.patterns import NoControls, matching
from siteops_core.base.schemas import BlankIsNone, Email, Flag, Name, NumberAsText, Reply, Text
from siteops_core.jobs.commands.schemas import Targeted
from siteops_core.jobs.schemas import Waitable
from siteops_core.sites.selector import Selector

_Trimmed = StringConstraints(strip_whitespace=True)
Login = Annotated[
    str, _Trimmed, matching(r"^[A-Za-z0-9_.@ -]{1,60}$", "must be at most 60 letters, digits, spaces and _ . @ -")
]
NewPassword = Annotated[
    Annotated[str, _Trimmed, Field(min_length=12, max_length=200), NoControls] | None, BlankIsNone, Field(repr=False)
]


class UserQuery(Selector):
    """It looks at every environment, unless `environment` names one."""

    search: Text = ""
    """Part of a login, name or email, in any letter case."""
    role: Text = ""
    """Such as `administrator`, which also finds a network's super admins."""


class FoundUser(TypedDict):
    site_id: int
    name: str
    environment: str
    environment_id: int
    ID: int
    user_login: str
    display_name: str
    user_email: str
    roles: str


class UserChoice(Targeted, Waitable):
    user: Annotated[Name, NumberAsText]
    """A login or an email address, in any letter case."""


class RoleChange(UserChoice):
    role: Name


class PasswordReset(UserChoice):
    password: NewPassword = None
    """Without it, each site gets a random password that nobody is told."""
    send_email: Flag = False
    """Have each site mail the person a link to choose a password."""


class UserAddition(RoleChange, PasswordReset):
    email: Annotated[Email | None, BlankIsNone] = None
    """Needed if `user` is a login."""
    login: Annotated[Login | None, BlankIsNone] = None
    """If `user` is an email address. By default its first part, with a number where that is taken."""
    name: Text = ""

    @model_validator(mode="after")
    def _has_both(self) -> Self:
        is_email = "@" in self.user and self.email in (None, self.user)
        try:
            if is_email:
                self.email = TypeAdapter(Email).validate_python(self.user)
            elif self.login in (None, self.user):
                self.login = TypeAdapter(Login).validate_python(self.user)
        except ValidationError:
            raise ValueError("user must be an email address, or a login of letters, digits and _ . -") from None
        if not self.email or self.user not in (self.email, self.login):
            raise ValueError("needs one email address for the new user, as user or as email, and at most one login")
        return self


class UserRemoval(UserChoice):
    reassign_to: Annotated[Name | None, BlankIsNone] = None
    """The login or email of who gets their content. By default the oldest other administrator."""


class Deed(StrEnum):
    LOOK_UP = "lookup"
    ADD = "add"
    REMOVE = "remove"
    SET_ROLE = "set-role"
    RESET_PASSWORD = "reset-password"
    END_SESSIONS = "end-sessions"


class UserOrder(BaseModel):
    """What each task of a job does."""

    deed: Deed
    user: str
    role: str = ""
    login: str | None = None
    name: str = ""
    password: str | None = None
    send_email: bool = False
    reassign_to: str | None = None


_Short = Annotated[str, Field(max_length=2000)]


class AffectedUser(Reply):
    ID: int
    user_login: _Short
    user_email: _Short
    display_name: _Short
    roles: _Short


class UserReport(Reply):
    status: Literal["changed", "unchanged", "absent"]
    users: Annotated[list[AffectedUser], Field(max_length=100)]
    """As they were before, or for a new one as added."""
    backup_id: str | None = None
    """The undo point of a removal."""
    notes: list[_Short] = []
    """Who got their content, and what was left as it is."""
