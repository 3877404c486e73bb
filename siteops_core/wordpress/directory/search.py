"""Searching the plugin and theme directories of wordpress.org."""

import time
from functools import lru_cache
from typing import Any

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.base.schemas import Reply
from siteops_core.base.web.replies import Position
from siteops_core.wordpress.directory.client import Directory, directory_of

PER_PAGE = 9
KEPT_SECONDS = 600


class Pages(Reply):
    page: int
    pages: int
    results: int


class _Found(Reply):
    info: Pages

    def position(self) -> Position:
        return Position(self.info.page, self.info.pages, self.info.results)


class FoundPlugins(_Found):
    """Entries are the directory's own, and some of their fields hold HTML."""

    plugins: list[dict[str, Any]]


class FoundThemes(_Found):
    """Entries are the directory's own, and some of their fields hold HTML."""

    themes: list[dict[str, Any]]


def search(ctx: Context, kind: str, words: str, page: int) -> dict[str, Any]:
    if ctx.settings.offline:
        raise Conflict("The directory cannot be searched while SITEOPS_OFFLINE is set.", code="offline")
    ctx.call_out()
    return _found(directory_of(ctx.installation), kind, words, page, int(time.time() // KEPT_SECONDS))


@lru_cache(maxsize=64)
def _found(directory: Directory, kind: str, words: str, page: int, _period: int) -> dict[str, Any]:
    reply = directory.search(kind, words, page, PER_PAGE)
    return {"info": reply.read(Pages, "info"), kind: reply.read(list[dict[str, Any]], kind)}
