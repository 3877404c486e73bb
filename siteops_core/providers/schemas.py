from typing import Annotated

from pydantic import BeforeValidator, Field

from siteops_core.base.schemas import BlankIsEmptyList, Count, Input, Line, Name, NumberAsText, Reply, Secret, TimeText


class Credential(Input):
    name: Line = ""
    value: Annotated[Secret, NumberAsText, BeforeValidator(lambda value: "" if value is None else value)] = ""


Credentials = Annotated[list[Credential], Field(max_length=50), BlankIsEmptyList]


class NewProvider(Input):
    name: Name
    provider: Name
    """The slug of an installed driver."""
    credentials: Credentials = []
    options: Credentials = []
    """The driver's options, and its address as `base_url`. Only an administrator may give any.
    The operator's settings beat them."""
    user_id: Count | None = None
    """The owner; by default the caller. An administrator may name another, or 0 to share the row with everyone."""


class ProviderFields(Input):
    name: Name | None = None
    provider: Name | None = None
    credentials: Credentials | None = None
    """The whole set. A value sent back masked is kept."""
    options: Credentials | None = None
    """The whole set, from an administrator."""
    user_id: Count | None = None


class Checkable(Input):
    check: bool = False
    """Ask the vendor first, and store nothing unless it accepts. A driver without `verify` is stored unchecked."""


class AddProvider(Checkable):
    provider: NewProvider


class ChangeProvider(Checkable):
    provider: ProviderFields


class SessionToken(Input):
    token: Annotated[Secret, Field(min_length=1)]


class ShownCredential(Reply):
    name: str
    value: str


class ShownProvider(Reply):
    provider_id: int
    user_id: int
    name: str
    provider: str
    credentials: list[ShownCredential]
    options: list[ShownCredential]
    supports_import: bool
    checked_at: TimeText | None
    """When the vendor was last asked whether it accepts these credentials."""
    check_error: str
    """Why it did not."""
    created_at: TimeText
    updated_at: TimeText


class ProviderAdded(Reply):
    provider_id: int


class CredentialField(Reply):
    name: str
    description: str
    required: bool
    secret: bool


class ProviderType(Reply):
    slug: str
    description: str
    kinds: list[str]
    abilities: list[str]
    credentials: list[CredentialField]
    options: list[CredentialField]
    """What only an administrator may set."""
    distribution: str


class ProviderRemoval(Input):
    detach_domains: bool = False
    """Delete a registrar's connection though domains are attached to it."""
