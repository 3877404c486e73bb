"""All that a provider plugin may import."""

from siteops_core.sdk.connection import (
    Cancelled,
    Chunk,
    Finished,
    RemoteProcess,
    SiteConnection,
    SiteError,
    Step,
    StepFailed,
)
from siteops_core.sdk.drivers import Driver, Hosting, NoCredentials
from siteops_core.sdk.errors import (
    CredentialsRefused,
    NotSupported,
    OutcomeUnknown,
    ProviderError,
    RateLimited,
    VendorRefused,
    VendorUnavailable,
)
from siteops_core.sdk.hooks import hookimpl
from siteops_core.sdk.http import HttpClient, Reply

__all__ = [
    "Cancelled",
    "Chunk",
    "CredentialsRefused",
    "Driver",
    "Finished",
    "Hosting",
    "HttpClient",
    "NoCredentials",
    "NotSupported",
    "OutcomeUnknown",
    "ProviderError",
    "RateLimited",
    "RemoteProcess",
    "Reply",
    "SiteConnection",
    "SiteError",
    "Step",
    "StepFailed",
    "VendorRefused",
    "VendorUnavailable",
    "hookimpl",
]
