from pydantic import Field

from siteops_core.base.settings import CommaList, SettingsGroup


class ScheduleSettings(SettingsGroup):
    """Scheduled work"""

    overdue_hours: float = Field(default=6, gt=0, le=8760)
    """How long after it was due scheduled work may go without a success before the operator is alerted."""
    skip_schedules: CommaList = []
    """Schedules to switch off, by the names that `siteops schedule list` shows."""
