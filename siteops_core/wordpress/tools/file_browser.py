from pathlib import Path

from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import StepFailed
from siteops_core.wordpress.php import Boot, run_php
from siteops_core.wordpress.results import Model, checked
from siteops_core.wordpress.tools.file_schemas import Deleted, FileContent, Listing

SCRIPT = Path(__file__).parent / "remote" / "browse.php"
STATUSES = {"not_found": 404, "fm_remote_error": 400, "cli_unreachable": 502}


@operation("list-files", lane=Lane.LOOKUP, locks=(), repeatable=True)
def list_folder(work: Work, path: str) -> Listing:
    listing = _browse(work, "list", path, Listing)
    listing.entries.sort(key=lambda entry: (entry.type, entry.name.lower()))
    return listing


@operation("view-file", lane=Lane.LOOKUP, locks=(), repeatable=True)
def view_file(work: Work, path: str) -> FileContent:
    return _browse(work, "view", path, FileContent)


@operation("delete-file", lane=Lane.LOOKUP, locks=())
def delete_file(work: Work, path: str) -> Deleted:
    return _browse(work, "delete", path, Deleted)


def _browse(work: Work, action: str, path: str, model: type[Model]) -> Model:
    try:
        result = run_php(work.connection, SCRIPT, {"action": action, "path": path}, boot=Boot.NONE, timeout=60)
    except StepFailed as error:
        raise Failed(str(error), code="cli_unreachable") from None
    return checked(model, result)
