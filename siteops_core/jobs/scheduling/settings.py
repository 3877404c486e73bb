from pydantic import Field

from siteops_core.base.settings import CommaList, SettingsGroup


class ScheduleSettings(SettingsGroup):
    """Scheduled work"""

    overdue_hours: float = Field(default=6, gt=0, le=8760)
    """How many hours late scheduled work may be before the operator is alerted."""
    skip_schedules: CommaList = []
    """Schedules to switch off, by the names that `siteops schedule list` shows."""
