"""What every driver has. Each kind of driver has a module of its own beside this one."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar, cast

from pydantic import BaseModel, ConfigDict, SecretStr

from siteops_core.sdk.errors import NotSupported, ProviderError
from siteops_core.sdk.http import HttpClient
from siteops_core.sdk.remembering import remembered
from siteops_core.sdk.state import MemoryState, State

Method = TypeVar("Method", bound=Callable[..., Any])


class Values(BaseModel):
    """A pydantic base for a driver's `Credentials`, its `Options`, and the shapes that it gives to `Reply.read`.

    A field's docstring explains it to users. A `SecretStr` is never shown, and a number counts as a `str`.
    """

    model_config = ConfigDict(
        use_attribute_docstrings=True,
        frozen=True,
        defer_build=True,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )


def ability(method: Method) -> Method:
    """Mark a kind's method as one that a driver may override. Where it does not, a call raises `NotSupported`."""

    @functools.wraps(method)
    def unsupported(self: "Driver", *_: Any, **__: Any) -> Any:
        raise NotSupported(f"This provider does not support {method.__name__}.", provider=self.slug)

    vars(unsupported)["is_ability"] = True
    return cast(Method, unsupported)


class Driver:
    """Speaks to one vendor. Subclass one or more kinds, and name the class for its slug: `host_a` is `HostA`.

    An instance serves one request or one step of a job, so keep in `state` whatever must last longer.
    """

    slug: ClassVar[str]
    Credentials: ClassVar[type[Values]] = Values
    """What a provider row or the operator supplies. To type it, also annotate `credentials` in your class."""
    Options: ClassVar[type[Values]] = Values
    """What only the operator may set, such as a second address. Every field needs a default."""
    base_url: str = ""
    """The vendor's API. Only the operator can replace it."""

    credentials: Any
    options: Any

    def __init__(
        self,
        credentials: Mapping[str, Any] | None = None,
        *,
        base_url: str = "",
        options: Mapping[str, Any] | None = None,
        state: State | None = None,
        before_call: Callable[[], None] | None = None,
        on_failure: Callable[[ProviderError], None] | None = None,
    ) -> None:
        self.credentials = self.Credentials.model_validate(credentials or {})
        self.options = self.Options.model_validate(options or {})
        self.base_url = base_url or self.base_url
        self.state = state or MemoryState()
        self.before_call = before_call or (lambda: None)
        """Frees the caller's database connection. Call it before any wait that does not go through `client`."""
        self.on_failure = on_failure or (lambda error: None)
        """Counts a failed call in the metrics. `client` does so by itself."""

    @remembered
    def http(self) -> HttpClient:
        """The client for `base_url`, which sends `headers()`. Override it with `client(auth=...)` for other logins."""
        return self.client(headers=self.headers())

    def headers(self) -> Mapping[str, str]:
        """What `http` sends with each call: usually `Authorization`."""
        return {}

    def client(self, base_url: str = "", **options: Any) -> HttpClient:
        """A new client that hides this driver's secrets in its errors. `options` are those of `HttpClient`."""
        if not (base_url := base_url or self.base_url):
            message = f"It has no address. Set SITEOPS_PROVIDER_{self.slug.upper()}_BASE_URL."
            raise ProviderError(message, provider=self.slug)
        values = [value for _, value in (*self.credentials, *self.options)]
        secrets = [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
        secrets += options.pop("secrets", ())
        return HttpClient(
            self.slug, base_url, before_call=self.before_call, on_failure=self.on_failure, secrets=secrets, **options
        )

    @ability
    def verify(self) -> None:
        """Make a harmless call, and raise `CredentialsRefused` if the vendor does not accept the credentials."""
        raise NotImplementedError

    @classmethod
    def kinds(cls) -> list[str]:
        return [vars(base)["kind"] for base in cls.__mro__ if "kind" in vars(base)]

    @classmethod
    def abilities(cls) -> list[str]:
        """The names of the abilities that this driver overrides."""
        offered = {name for base in cls.__mro__ for name, value in vars(base).items() if hasattr(value, "is_ability")}
        return sorted(name for name in offered if not hasattr(inspect.getattr_static(cls, name), "is_ability"))

    @classmethod
    def can(cls, *abilities: str) -> bool:
        return set(abilities) <= set(cls.abilities())
