"""How a driver says that a vendor call failed."""


class ProviderError(Exception):
    """A provider could not do what was asked. Users see the message, so it must hold no secret."""

    def __init__(self, message: str, *, provider: str = "") -> None:
        super().__init__(f"{provider}: {message}" if provider else message)
        self.provider = provider


class NotSupported(ProviderError):
    """The provider has no such ability."""


class CredentialsRefused(ProviderError):
    """The vendor did not accept the credentials, or they lack the right for this call."""


class RateLimited(ProviderError):
    """The vendor asks for fewer calls. `retry_after` is its wait in seconds, if it gave one."""

    def __init__(self, message: str, *, provider: str = "", retry_after: float | None = None) -> None:
        super().__init__(message, provider=provider)
        self.retry_after = retry_after


class VendorUnavailable(ProviderError):
    """The vendor could not be reached, failed, or sent a reply that cannot be read."""


class VendorRefused(ProviderError):
    """The vendor turned the request down with a 4xx `status`. `words` is the reason it gave."""

    def __init__(self, message: str, *, provider: str = "", status: int = 400, words: str = "") -> None:
        super().__init__(message, provider=provider)
        self.status = status
        self.words = words


class OutcomeUnknown(ProviderError):
    """A call that changes something was sent and got no answer. Look at the vendor before repeating it."""
