from pydantic import Field

from siteops_core.base.settings import SettingsGroup, WebAddress


class JobSettings(SettingsGroup):
    """Jobs"""

    worker_threads: int = Field(default=32, ge=1)
    """How many lookups, such as viewing a file, a worker runs at once. It runs as many commands besides."""
    background_threads: int = Field(default=8, ge=1)
    """Background tasks, such as backups, that a worker runs at once. Scheduled work leaves a quarter of them free."""
    tasks_per_server: int = Field(default=8, ge=1)
    """How many lookups may run at once on one SSH address and port. As many commands may run besides."""
    background_tasks_per_server: int = Field(default=3, ge=1)
    """Background tasks at once on one address and port. Scheduled work leaves one free, if there are two or more."""
    drain_seconds: float = Field(default=20, ge=0)
    """How long a worker that is told to stop lets its tasks go on."""
    command_timeout: float = Field(default=3600, gt=0)
    """The seconds after which your own shell code is stopped."""
    wp_cli_phar: str = ""
    """The path of a `wp-cli.phar` on the worker, to lend to shell code that calls `wp` on a site without WP-CLI."""
    wait_seconds: float = Field(default=300, gt=0)
    """How long a synchronous request waits for its job."""
    most_waiting: int = Field(default=200, ge=1)
    """How many waiting requests and open streams one service process allows. It has 56 more threads than this."""
    keep_jobs_days: int = Field(default=30, ge=1)
    """How long a finished job and its output are kept."""
    heartbeat_url: WebAddress = ""
    """Fetched each minute, so that an outside monitor can tell you when no worker runs."""
