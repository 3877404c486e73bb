"""Gets and checks the package of an install while the request waits, so that a wrong one touches no site."""

import base64
import re
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.file_store import FileStore
from siteops_core.base.secrets import random_token
from siteops_core.fleet.components.schemas import MOST_UPLOADED, NewInstall, StoredPackage
from siteops_core.updates.packages import FOLDER, BadPackage, download, main_file_in
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.directory.client import DOWNLOADS_URL, directory_of
from siteops_core.wordpress.directory.purchases import download_url

_ARCHIVE_SUFFIX = re.compile(r"-(main|master|trunk|v?\d+(\.\d+)+)$")
"""What a code host adds to the folder in its zips."""


def store_package(ctx: Context, new: NewInstall) -> StoredPackage:
    url, allowed = new.package_url, ctx.installation.settings.allow_private_hosts
    if new.purchase:
        url = download_url(ctx, new.purchase.provider, new.type, new.purchase.item_id)
    ctx.call_out()
    if is_from_directory := url is None and new.zip is None:
        url = _in_directory(ctx, new)
        allowed = [*allowed, urlsplit(directory_of(ctx.installation).downloads_url).hostname or ""]
    key = f"{FOLDER}/{random_token(24)}.zip"
    try:
        with ctx.installation.part(FileStore).writing(key) as file:
            if url:
                download(url, allowed, file)
            else:
                file.write(_decoded(new.zip or ""))
            file.flush()
            package = _described(Path(file.name), key, new)
    except BadPackage as fault:
        raise BadRequest(str(fault), code="bad_package") from None
    package.is_from_directory, package.replaces = is_from_directory, bool(new.version) or not is_from_directory
    return package


def _decoded(text: str) -> bytes:
    try:
        content = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise Invalid("zip", "must be a zip file in base64") from None
    if len(content) > MOST_UPLOADED:
        raise Invalid("zip", f"is larger than {MOST_UPLOADED >> 20} MB. Give its address instead")
    return content


def _in_directory(ctx: Context, new: NewInstall) -> str:
    directory, kind, slug = directory_of(ctx.installation), ComponentType(new.type), new.slug or ""
    if directory.offline and directory.downloads_url == DOWNLOADS_URL:
        raise BadRequest("SITEOPS_OFFLINE is set, so the WordPress directory is not asked. Give a zip or its address.")
    if new.version:
        return directory.package_url(kind, slug, new.version)
    entry = dict(directory.entries([(kind, slug)])).get((kind, slug))
    if not isinstance(entry, dict) or entry.get("error") or not entry.get("version"):
        raise BadRequest(f"The WordPress directory offers no {kind} with the slug {slug}.", code="unknown_slug")
    return str(entry.get("download_link") or directory.package_url(kind, slug, str(entry["version"])))


def _described(path: Path, key: str, new: NewInstall) -> StoredPackage:
    name, version = main_file_in(path, ComponentType(new.type), new.slug or "")
    file = PurePosixPath(name)
    folder = file.parent.name or (file.stem if new.type == "plugin" else new.slug)
    if not folder or folder.startswith("."):
        raise BadPackage(f"The package does not say what the {new.type}'s folder is called. Give its slug.")
    own = folder if folder == new.slug else _ARCHIVE_SUFFIX.sub("", folder)
    if new.slug not in (None, own):
        raise BadPackage(f"The package holds the {new.type} {own[:100]}, not {new.slug}.")
    if new.version not in (None, version):
        raise BadPackage(f"The package holds version {version or 'none'}, not {new.version}.")
    return StoredPackage(key=key, slug=own, version=version, main_file=file.name)
