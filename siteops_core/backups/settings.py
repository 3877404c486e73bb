from pydantic import Field, SecretStr

from siteops_core.base.settings import CommaList, SettingsGroup


class BackupsSettings(SettingsGroup):
    """Backups"""

    backup_location: SecretStr = SecretStr("")
    """A folder or restic address, such as `s3:host/bucket`, for all backups. By default in the data folder."""
    backup_exclude: CommaList = []
    """Paths in `wp-content`, such as `videos`, to leave out of all backups. Restores and copies never replace them."""
    backup_keep_days: int = Field(default=14, ge=1, le=3650)
    """How many daily backups are kept, and also for how many days undo points are kept."""
    backup_keep_weeks: int = Field(default=8, ge=0, le=1000)
    """How many weekly backups are kept."""
    backup_keep_months: int = Field(default=12, ge=0, le=1000)
    """How many monthly backups are kept."""
    quicksave_keep_days: int = Field(default=365, ge=1, le=36_500)
    """For how many days quicksaves are kept at least. An environment's latest always stays."""
    drill_sample_gb: float = Field(default=5, gt=0)
    """About how many gigabytes of files a drill reads. On a larger site, each drill reads a different part."""
    drill_days: int = Field(default=7, ge=1, le=365)
    """The days between an environment's restore drills."""
    purge_after_days: int = Field(default=30, ge=1, le=3650)
    """How long after a site was erased an administrator may purge its backups and quicksaves."""
    low_disk_gb: float = Field(default=10, ge=0)
    """The operator is alerted when the data folder or a local backup location has fewer gigabytes free."""
