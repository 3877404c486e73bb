"""Copies what is new in each log into the file store, however the server rotates its logs."""

import gzip
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from typing import IO, Annotated, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import select, true

from siteops_core.base.clock import as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.schemas import Count
from siteops_core.base.settings import SettingsGroup
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.work import Failed, Work
from siteops_core.wordpress.logs.live import REMOTE, run_log_script
from siteops_core.wordpress.logs.models import ArchivedLog, LogBookmarks
from siteops_core.wordpress.php import ScriptFailed
from siteops_core.wordpress.results import checked
from siteops_core.wordpress.transfer.frames import stream_php


class LogSettings(SettingsGroup):
    """The log archive"""

    keep_logs_days: int = Field(default=90, ge=1, le=36500)
    """How long an archived log is kept."""
    log_archive_megabytes: int = Field(default=1024, ge=1)
    """The most that one run copies from one environment, before compression. The next run goes on from there."""


class FoundLog(BaseModel):
    path: Annotated[str, Field(pattern=r"^/[^\x00]{1,4096}$")]
    first_line: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    size: Count
    modified_at: Count

    @property
    def type(self) -> str:
        return "access" if "access" in PurePosixPath(self.path).name.lower() else "error"

    @property
    def identity(self) -> str:
        """The same after a rotation. Two logs that begin alike differ in their name's stem, or in their folder."""
        path = PurePosixPath(self.path)
        return f"{path.parent}/{path.name.partition('log')[0]} {self.first_line}"


class Survey(BaseModel):
    logs: Annotated[list[FoundLog], Field(max_length=200)]


class Bookmark(NamedTuple):
    copied: int = 0
    finished_size: int | None = None
    """The size on disk at which nothing was left, which spares unpacking a rotated log each day."""


@operation("archive-logs", locks=["log-archive"], repeatable=True)
def archive_logs(work: Work, _: None) -> None:
    found = checked(Survey, run_log_script(work, "survey.php")).logs
    with work.reading() as ctx:
        stored = ctx.db.get(LogBookmarks, work.environment.environment_id)
    known = stored.bookmarks if stored else {}
    bookmarks = {log.identity: Bookmark(*known.get(log.identity, ())) for log in found}
    room = work.installation.configured(LogSettings).log_archive_megabytes * 1024 * 1024
    # Of a log and its rotated copy, the newer one holds all that the other does.
    latest = {log.identity: log for log in sorted(found, key=lambda log: log.modified_at)}
    unreadable = []
    for log in latest.values():
        if room > 0 and bookmarks[log.identity].finished_size != log.size:
            try:
                room -= _archive(work, log, bookmarks, room)
            except Failed:
                unreadable.append(log.path)
    if unreadable:
        raise Failed(f"Could not read {', '.join(unreadable[:10])}.")


@scheduled("log-archive", archive_logs, None, changes_sites=False)
def environments_with_logs(ctx: Context) -> Periods:
    """Copy what is new in each environment's logs into the archive, daily."""
    return {DAY: true()}


def _archive(work: Work, log: FoundLog, bookmarks: dict[str, Bookmark], room: int) -> int:
    is_packed, start = log.path.endswith(".gz"), bookmarks[log.identity].copied
    if not is_packed and log.size < start:
        start = 0
    archived, store = _new_record(work, log), work.installation.part(FileStore)
    with store.writing(archived.key) as file:
        copied = _copy(work, log, start, room if is_packed else min(room, log.size - start), file)
        archived.size = file.tell()
    is_finished = copied < room if is_packed else start + copied == log.size
    bookmarks[log.identity] = Bookmark(start + copied, log.size if is_finished else None)
    with work.writing() as ctx:
        ctx.db.merge(LogBookmarks(environment_id=archived.environment_id, bookmarks=dict(bookmarks)))
        if copied:
            ctx.db.add(archived)
    if copied:
        work.say(f"Archived {copied:,} bytes of {log.path} as {archived.name}.")
    else:
        store.delete(archived.key)
    return copied


def _new_record(work: Work, log: FoundLog) -> ArchivedLog:
    """Named for the time of the log's last line, or the next free second."""
    environment_id, epoch = work.environment.environment_id, min(log.modified_at, as_unix(now()))
    with work.reading() as ctx:
        while ctx.db.get(ArchivedLog, (environment_id, log.type, epoch)):
            epoch += 1
    name = f"{log.type}.log-{datetime.fromtimestamp(epoch, UTC):%Y-%m-%d}-{epoch}.gz"
    return ArchivedLog(environment_id=environment_id, type=log.type, epoch=epoch, name=name)


def _copy(work: Work, log: FoundLog, start: int, length: int, file: IO[bytes]) -> int:
    received = 0

    def receive(_: bytes, piece: bytes) -> None:
        nonlocal received
        received += packed.write(piece)
        if received > length:
            raise Failed("The site sent more than was asked for.")

    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file) as packed:
        part = {"path": log.path, "start": start, "length": length}
        try:
            stream_php(work.connection, REMOTE / "read.php", part, receive=receive)
        except ScriptFailed as error:
            raise Failed(str(error)) from None
    return received


@recurring("purge-archived-logs", every=DAY)
def purge_archived_logs(installation: Installation) -> None:
    """Delete archived logs that are older than KEEP_LOGS_DAYS."""
    oldest = now() - timedelta(days=installation.configured(LogSettings).keep_logs_days)
    while True:
        with installation.writing() as ctx:
            batch = ctx.db.scalars(select(ArchivedLog).where(ArchivedLog.created_at < oldest).limit(100)).all()
            if not batch:
                return
            for archived in batch:
                installation.part(FileStore).delete(archived.key)
                ctx.db.delete(archived)
