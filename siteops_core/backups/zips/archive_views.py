import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from siteops_core.backups.links import link_to
from siteops_core.backups.zips.archive import ARCHIVE, store_zip
from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.base.file_store import FileStore
from siteops_core.base.schemas import Input, Reply
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.schemas import Queued
from siteops_core.jobs.starting import start_job
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.wordpress.transfer.trees import is_safe

SHARE_LIFE = timedelta(days=7)


class ArchivedFile(Reply):
    Path: str
    Name: str
    Size: int
    MimeType: str = "application/zip"
    ModTime: datetime
    IsDir: bool = False


class ArchiveShare(Input):
    file: Annotated[str, Field(max_length=1000)] = ""


class ArchiveLink(Reply):
    link: str


class ArchiveSource(Input):
    url: Annotated[str, Field(max_length=8000)] = ""


@endpoint("GET", "/archive", needs=Right.ADMIN, traits=Trait.SECRET)
def list_archive(ctx: Context) -> list[ArchivedFile]:
    """List the zips in the operator's archive, newest first."""
    return [
        ArchivedFile(Path=file.key.partition("/")[2], Name=file.name, Size=file.size, ModTime=file.modified_at)
        for file in reversed(ctx.installation.part(FileStore).files(ARCHIVE))
        if file.name.endswith(".zip")
    ]


@endpoint("POST", "/archive/share", needs=Right.ADMIN)
def share_archived_file(ctx: Context, body: ArchiveShare) -> ArchiveLink:
    """Make a link to an archived zip that works for seven days."""
    if not (re.fullmatch(r"[A-Za-z0-9._/-]+", body.file) and is_safe(body.file)):
        raise Invalid("file", "must be a path from the archive's list", code="invalid_file")
    key = f"{ARCHIVE}/{body.file}"
    if not (key.endswith(".zip") and ctx.installation.part(FileStore).find(key)):
        raise NotFound(f"The archive holds no {body.file}.")
    record(ctx, Subject("archive", None, body.file), Action.SHARED, f"Shared the archived file {body.file}")
    return ArchiveLink(link=link_to(ctx, key, SHARE_LIFE))


@endpoint("POST", "/archive/store", needs=Right.ADMIN)
def store_in_archive(ctx: Context, body: ArchiveSource) -> Queued:
    """Fetch a zip into the archive. One that is there already is never replaced."""
    if not body.url.strip():
        raise Invalid("url", "is required", code="missing_url")
    with suppress(ValueError):
        parts = urlsplit(body.url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.path.lower().endswith(".zip"):
            return Queued(token=start_job(ctx, store_zip, body.url, [None]).token)
    raise Invalid("url", "must be an http or https address whose path ends in .zip", code="invalid_url")
