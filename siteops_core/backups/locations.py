"""Where repositories lie: a folder, or an address as restic writes it."""

import re
from pathlib import Path

from siteops_core.backups.settings import BackupsSettings
from siteops_core.base.installation import Installation
from siteops_core.base.storage import Bucket, Folder, Storage, is_s3_address

_BEFORE_THE_PATH = {"b2": ":", "azure": ":/", "gs": ":/", "swift": ":/"}


def chosen_location(installation: Installation) -> str:
    return installation.configured(BackupsSettings).backup_location.get_secret_value()


def joined(base: str, name: str) -> str:
    """Some back ends have a colon between the bucket and the path."""
    kind, _, rest = (base := base.rstrip("/")).partition(":")
    if kind in _BEFORE_THE_PATH and ":" not in rest:
        bucket, _, path = rest.partition("/")
        return f"{kind}:{bucket}{_BEFORE_THE_PATH[kind]}{f'{path}/' if path else ''}{name}"
    return f"{base}/{name}"


def is_elsewhere(location: str) -> bool:
    return bool(re.match(r"(?!local:)[a-z0-9]+:", location))


def without_login(location: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", location)


def storage_at(installation: Installation, location: str) -> Storage | None:
    """None where only restic can go."""
    if is_s3_address(location):
        return installation.part(_Buckets).at(location)
    return None if is_elsewhere(location) else Folder(Path(location.removeprefix("local:")))


class _Buckets:
    """A client takes long to make, so the repositories of one location share it."""

    def __init__(self, installation: Installation) -> None:
        self._drafts = installation.settings.data_dir / "files"
        self._made: dict[str, Bucket] = {}

    def at(self, location: str) -> Bucket:
        base, _, name = location.rstrip("/").rpartition("/")
        if not is_s3_address(base):
            return Bucket(location, self._drafts)
        if base not in self._made:
            self._made[base] = Bucket(base, self._drafts)
        return self._made[base].inside(name)
