"""Read a site's inventory with one PHP process."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from siteops_core.sdk.connection import SiteConnection, Step, StepFailed
from siteops_core.wordpress.inventory.checksums import ChecksumLists
from siteops_core.wordpress.inventory.readings import MOST_USERS, TAKEOVER_CAPABILITIES, sync_data
from siteops_core.wordpress.inventory.verification import SiteFiles, Status, verify_core, verify_plugins
from siteops_core.wordpress.php import run_php

_REMOTE = Path(__file__).parent / "remote"
FILE_READERS = (_REMOTE / "hashing.php", _REMOTE / "components.php")
LOOSE_FILES = _REMOTE / "files.php"
_INCLUDES = (
    *FILE_READERS,
    LOOSE_FILES,
    *(_REMOTE / name for name in ("database.php", "sessions.php", "privileged.php")),
)
_OUTPUT_LIMIT = 64 * 1024 * 1024
_CORE_FLAG = {Status.PASS: 1, Status.WARNING: 1, Status.FAIL: 0, Status.UNKNOWN: None}


def collect(connection: SiteConnection, checksums: ChecksumLists) -> dict[str, Any]:
    """The `data` of a sync-data post, less `environment_id`. Raises `StepFailed` when the site cannot be read.

    It may also hold a `session_signal`, which is for a session-snapshot post.
    """
    arguments = {"most_users": MOST_USERS, "takeover_capabilities": TAKEOVER_CAPABILITIES}
    report = run_php(connection, _REMOTE / "collect.php", arguments, includes=_INCLUDES, output_limit=_OUTPUT_LIMIT)
    try:
        data = sync_data(report)
        files = SiteFiles.model_validate(report)
    except ValidationError:
        raise StepFailed(Step.WORDPRESS, "The site's answer holds no list of plugins and themes.") from None
    core = verify_core(files, checksums)
    data["core_verify_checksums"] = _CORE_FLAG[core.status]
    data["details"] |= {
        "core_checksum_details": core.model_dump(mode="json", exclude_none=True),
        "core_file_hashes": core.hashes,
        "plugin_checksum_details": verify_plugins(files, checksums),
    }
    return data
