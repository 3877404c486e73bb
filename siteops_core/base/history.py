"""The one limit for the small records that each day adds and that reports read, such as a site's daily uptime."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import Field

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.settings import SettingsGroup


class HistorySettings(SettingsGroup):
    """History"""

    keep_history_years: int = Field(default=5, ge=1, le=100)
    """How long the records of uptime, outages, updates, drills and expired backups are kept, and unsent mail."""


@dataclass(frozen=True)
class ForgettingHistory:
    """Subscribers delete their records from before this moment, unless something still depends on them."""

    before: datetime


def history_begins(installation: Installation) -> datetime:
    return now() - timedelta(days=366 * installation.configured(HistorySettings).keep_history_years)


@recurring("purge-history", every=timedelta(days=1))
def purge_history(installation: Installation) -> None:
    """Delete the records of uptime, updates, drills and expired backups that are older than KEEP_HISTORY_YEARS."""
    with installation.writing() as ctx:
        ctx.publish(ForgettingHistory(history_begins(installation)))
