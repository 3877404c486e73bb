"""Reading the log archive."""

import gzip
import re
import zlib
from collections import deque
from datetime import timedelta
from functools import partial

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound, Problem
from siteops_core.base.file_store import FileStore
from siteops_core.base.signing import sign
from siteops_core.base.stored_values import api_url
from siteops_core.sites.models import Environment
from siteops_core.wordpress.logs.models import ArchivedLog
from siteops_core.wordpress.logs.schemas import MOST_BYTES_SHOWN, ArchiveExcerpt, ArchiveItem, ArchiveLink

NAME = re.compile(r"(access|error)\.log-(?P<date>\d{4}-\d{2}-\d{2})-\d+(\.gz)?", re.ASCII)
LINK_PURPOSE = "archived-log"
LINK_SECONDS = 3600
BLOCK = 1024 * 1024


def archived_logs(ctx: Context, environment: Environment) -> list[ArchiveItem]:
    own = select(ArchivedLog).where(ArchivedLog.environment_id == environment.environment_id)
    return [
        ArchiveItem.model_validate({**vars(each), "date": named["date"], "modtime": each.created_at})
        for each in ctx.db.scalars(own.order_by(ArchivedLog.epoch.desc(), ArchivedLog.type))
        if (named := NAME.fullmatch(each.name))
    ]


def archived_log(ctx: Context, environment: Environment, name: str) -> ArchivedLog:
    if not name:
        raise Invalid("file", "is required", code="missing_file")
    if not NAME.fullmatch(name):
        raise Invalid("file", "must be a name such as error.log-2026-03-05-1772668800.gz", code="invalid_file")
    wanted = select(ArchivedLog).filter_by(environment_id=environment.environment_id, name=name)
    if found := ctx.db.scalar(wanted):
        return found
    raise NotFound(f"The archive of {environment.label} holds no {name}.")


def download_link(ctx: Context, log: ArchivedLog) -> ArchiveLink:
    until = now() + timedelta(seconds=LINK_SECONDS)
    link = api_url(ctx, f"/archived-logs/{sign(ctx, LINK_PURPOSE, log.key, until=until)}")
    return ArchiveLink(link=link, expires_at=until, expires_in=LINK_SECONDS)


def last_lines(store: FileStore, log: ArchivedLog, count: int) -> ArchiveExcerpt:
    blocks: deque[bytes] = deque(maxlen=MOST_BYTES_SHOWN // BLOCK + 1)
    total = size = 0
    try:
        with store.open(log.key) as packed, gzip.open(packed) as file:
            for block in iter(partial(file.read, BLOCK), b""):
                total, size = total + block.count(b"\n"), size + len(block)
                blocks.append(block)
    except (OSError, EOFError, zlib.error):
        raise Problem(
            f"{log.name} is missing from the file store, or damaged.", code="gunzip_failed", status=502
        ) from None
    end = b"".join(blocks)[-MOST_BYTES_SHOWN:]
    total += not end.endswith(b"\n")
    lines = end.removesuffix(b"\n").rsplit(b"\n", count)
    if len(lines) > count or (size > len(end) and len(lines) > 1):
        del lines[0]
    content = b"\n".join(lines).decode(errors="replace")
    return ArchiveExcerpt(file=log.name, total=total, truncated=size > len(end) or total > count, content=content)
