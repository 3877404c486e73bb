from typing import Annotated

from pydantic import Field

from siteops_core.base.schemas import BlankIsNone, Email
from siteops_core.base.settings import CommaList, SettingsGroup


class UptimeSettings(SettingsGroup):
    """Uptime"""

    uptime_interval_seconds: float = Field(default=300, gt=0, le=86_400)
    """How often a working environment is checked."""
    uptime_retry_seconds: float = Field(default=30, gt=0, le=86_400)
    """How often a failing environment is checked."""
    uptime_confirmations: int = Field(default=3, ge=1, le=100)
    """Failed checks in a row that make an outage."""
    uptime_timeout_seconds: float = Field(default=20, gt=0, le=300)
    """How long a home page may take."""
    uptime_threads: int = Field(default=200, ge=2, le=5000)
    """Checks that a worker runs at once. Each needs two file descriptors."""
    uptime_checks_per_server: int = Field(default=20, ge=1)
    """Checks that a worker runs at once on environments with the same SSH address."""
    uptime_control_urls: CommaList = []
    """URLs that the worker tries to tell whether its own network works. By default it tries other monitored sites."""


class EmailChecksSettings(SettingsGroup):
    """Email health checks"""

    email_check_address: Annotated[Email | None, BlankIsNone] = None
    """The shared inbox's address, to which sites send their checks."""
    email_check_days: int = Field(default=0, ge=0, le=365)
    """The days between mail checks of each Production environment. With 0, checks run only on request."""
