from typing import Annotated, Literal

from pydantic import Field

from siteops_core.base.schemas import Done, Flag, Input, Link, Name, Reply, Text, UnixTime
from siteops_core.organization.accounts.schemas import InviteKey, Message
from siteops_core.organization.sign_in.locations import Location
from siteops_core.organization.sign_in.passwords import NewPassword


class Someone(Input):
    ignored = ("user_password", "tfa_code")

    user_login: Name
    """A username or an email address."""


class SignInFields(Someone):
    user_password: Annotated[str, Field(max_length=1000)]
    tfa_code: Text = ""


class SignIn(Input):
    ignored = ("invite",)

    command: Literal["signIn"]
    login: SignInFields


class SignOut(Input):
    ignored = ("login", "invite")

    command: Literal["signOut"]


class Reset(Input):
    ignored = ("invite",)

    command: Literal["reset"]
    login: Someone


class ChosenPassword(Input):
    password: NewPassword


class CreateAccount(Input):
    command: Literal["createAccount"]
    login: ChosenPassword
    invite: InviteKey


LoginCommand = Annotated[SignIn | SignOut | Reset | CreateAccount, Field(discriminator="command")]


class Nonce(Reply):
    nonce: str
    """Send it as `X-WP-Nonce` with every call that relies on the cookie."""


class SignedIn(Nonce, Message):
    pass


class NextStep(Reply):
    info: str
    next: Literal["tfa_code", "mail"]


class Code(Input):
    token: Text
    """The code that the authenticator app shows."""


class TwoFactorSecret(Link):
    qr_code: str
    """The URL as a picture to scan, in a `data:` URL."""


class TwoFactorOn(Done):
    recovery_codes: list[str]
    """Each works once in place of a code. They are shown only now."""


class SessionRecord(Location):
    id: str
    hash: str
    ip: str
    ua_browser: str
    ua_os: str
    ua_raw: str
    login_at: UnixTime
    expires_at: UnixTime
    is_current: bool


class Sessions(Reply):
    sessions: list[SessionRecord]


class SessionChoice(Input):
    hash: Text = ""
    all_others: Flag = False


class SessionsEnded(Sessions):
    destroyed: int
