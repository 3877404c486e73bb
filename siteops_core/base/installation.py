"""One SiteOps installation, as a service process, a worker or a command sees it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar, cast

from siteops_core.base.caller import SYSTEM, Caller
from siteops_core.base.context import Context
from siteops_core.base.database import Database
from siteops_core.base.declarations import Declarations
from siteops_core.base.errors import SetupError
from siteops_core.base.secrets import load_cipher
from siteops_core.base.settings import Settings, SettingsGroup

Group = TypeVar("Group", bound=SettingsGroup)
Part = TypeVar("Part")


class Installation:
    def __init__(self, overrides: Mapping[str, Any] | None = None) -> None:
        self.overrides = dict(overrides or {})
        self._groups: dict[type, SettingsGroup] = {}
        self._parts: dict[object, object] = {}
        self._parts_lock = threading.RLock()
        self.on_close = ExitStack()
        self.settings = self.configured(Settings)
        try:
            self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.cipher = load_cipher(self.settings)
        except OSError as error:
            raise SetupError(f"The data folder cannot be used ({error}). Set SITEOPS_DATA_DIR.") from error
        self.database = Database(self.settings, self.cipher)
        self.declared = Declarations()

    def configured(self, group: type[Group]) -> Group:
        if group not in self._groups:
            self._groups[group] = group(**self.overrides)
        return cast(Group, self._groups[group])

    def part(self, build: Callable[["Installation"], Part]) -> Part:
        """The one `build(self)` of this process, such as the driver registry, made when first needed."""
        if build not in self._parts:
            with self._parts_lock:
                if build not in self._parts:
                    self._parts[build] = build(self)
        return cast(Part, self._parts[build])

    @contextmanager
    def reading(self, caller: Caller = SYSTEM) -> Iterator[Context]:
        with self._context(caller, None) as ctx:
            ctx.forbid_writing()
            yield ctx

    @contextmanager
    def writing(self, caller: Caller = SYSTEM, address: str | None = None) -> Iterator[Context]:
        """One transaction. Keep it short, and open no other inside it: on SQLite every other writer waits."""
        with self._context(caller, address) as ctx:
            ctx.take_write_lock()
            yield ctx

    @contextmanager
    def calling_out(self, caller: Caller = SYSTEM) -> Iterator[Context]:
        """As for a `calls_out` endpoint: each vendor call, and each wait for a job, commits what came before it."""
        with self._context(caller, None) as ctx:
            ctx.may_call_out = True
            yield ctx

    @contextmanager
    def _context(self, caller: Caller, address: str | None) -> Iterator[Context]:
        ctx = Context(self, caller, address)
        try:
            yield ctx
            ctx.commit()
        finally:
            ctx.close()

    def close(self) -> None:
        """Let go of every connection. A later use opens new ones, so this also prepares for a fork."""
        self.on_close.close()
        self._parts.clear()
        self.database.engine.dispose()
