"""What one site's part in a run comes to, whoever made the run."""

import re
from typing import Any, Literal

from siteops_core.updates.core_runs.models import CoreRun, Ending, Triage
from siteops_core.updates.core_runs.schemas import PostedResult
from siteops_core.wordpress.inventory.places import Place

STAGES = ("boot", "render", "http", "ssh", "version")
_CAUSES = {
    "memory": r"allowed memory size|out of memory",
    "disk": r"no space left|disk quota|disk is full",
    "database": r"database connection|the database step",
    "php-version": r"requires php",
    "php-fatal": r"fatal (php )?error|parse error|syntax error|uncaught \w*(error|exception)|critical error",
    "timeout": r"timed out|maximum execution time",
    "permissions": r"could not (copy|create)|unable to copy|not writable",
}
"""The first that fits wins, as running out of memory is a fatal error too."""


def error_class(posted: PostedResult) -> str:
    if posted.result is Ending.OK:
        return ""
    text = f"{posted.reason} {posted.excerpt}".lower()
    named = (name for name, words in _CAUSES.items() if re.search(words, text))
    return next(named, posted.stage if posted.stage in STAGES else "other")


def counted_as(posted: PostedResult) -> Literal["failed", "updated", "probed", "skipped"]:
    if posted.result is Ending.FAIL:
        return "failed"
    if posted.action.startswith("probe"):
        return "probed"
    return "updated" if posted.action in ("update", "updated", "apply", "applied") else "skipped"


def name_in_runs(place: Place) -> str:
    return f"{place.site_slug}-{place.environment}".lower()


def result_row(run: CoreRun, posted: PostedResult, place: Place | None) -> dict[str, Any]:
    return posted.model_dump(exclude={"url"}) | {
        "core_update_run_id": run.core_update_run_id,
        "site_id": place and place.site_id,
        "environment_id": place and place.environment_id,
        "home_url": posted.url or (place.home_url if place else ""),
        "error_class": error_class(posted),
        "status": Triage.OPEN if posted.result is Ending.FAIL else Triage.RESOLVED,
        "notes": "",
    }
