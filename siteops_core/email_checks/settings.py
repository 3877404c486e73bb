from typing import Annotated

from pydantic import Field

from siteops_core.base.schemas import BlankIsNone, Email
from siteops_core.base.settings import SettingsGroup


class EmailChecksSettings(SettingsGroup):
    """Email health checks"""

    email_check_address: Annotated[Email | None, BlankIsNone] = None
    """The shared inbox's address, to which sites send their checks."""
    email_check_days: int = Field(default=0, ge=0, le=365)
    """The days between each Production's checks. With 0 they run only on request."""
