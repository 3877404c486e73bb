"""Reading logs where they lie."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from siteops_core.base.schemas import Content
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Work
from siteops_core.sdk import Step, StepFailed
from siteops_core.wordpress.logs.schemas import MOST_BYTES_SHOWN, LiveLogs, LogChoice
from siteops_core.wordpress.php import Boot, run_php
from siteops_core.wordpress.results import checked

REMOTE = Path(__file__).parent / "remote"


@operation("list-logs", lane=Lane.LOOKUP, locks=(), repeatable=True)
def list_live_logs(work: Work, _: None) -> LiveLogs:
    return checked(LiveLogs, run_log_script(work, "list.php"))


@operation("read-log", lane=Lane.LOOKUP, locks=(), repeatable=True)
def read_live_log(work: Work, choice: LogChoice) -> Content:
    return checked(Content, run_log_script(work, "tail.php", {**choice.model_dump(), "most_bytes": MOST_BYTES_SHOWN}))


def run_log_script(work: Work, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
    """WordPress knows where its own log is, but logs are wanted most when it does not load."""
    run = partial(run_php, work.connection, REMOTE / name, arguments, includes=[REMOTE / "finding.php"], timeout=60)
    try:
        return run(boot=Boot.CORE)
    except StepFailed as error:
        if error.step not in (Step.PHP, Step.WORDPRESS, Step.DATABASE):
            raise
        return run(boot=Boot.NONE)
