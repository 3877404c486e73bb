"""What an operation is handed while it runs."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from siteops_core.base.caller import Caller
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.jobs.models import Task
from siteops_core.sdk import Cancelled, SiteConnection, SiteError, remembered
from siteops_core.sites.ingest.client import report
from siteops_core.sites.models import Environment

MOST_OUTPUT_PER_TASK = 2_000_000
MOST_OUTPUT_PER_JOB = 32_000_000
LEAST_OUTPUT_PER_TASK = 8_000

Connect = Callable[[int | Environment, threading.Event], AbstractContextManager[SiteConnection]]


class Failed(SiteError):
    """An operation's own way to fail. `code` lets the caller of `result_of` tell one failure from another."""

    def __init__(self, message: str, *, code: str | None = None, exit_code: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.exit_code = exit_code


class Work:
    """No transaction is open while an operation runs. It opens short ones with `reading` and `writing`."""

    def __init__(
        self, installation: Installation, task: Task, caller: Caller, environment: Environment | None, connect: Connect
    ) -> None:
        self.installation = installation
        self.task = task
        self.caller = caller
        """Who started the job, or the system."""
        self.cancelled = threading.Event()
        self.on_exit = ExitStack()
        self._environment = environment
        self._connect = connect
        self._room = min(MOST_OUTPUT_PER_TASK, max(MOST_OUTPUT_PER_JOB // task.job.total, LEAST_OUTPUT_PER_TASK))
        self._printed = 0
        self._unsaved: list[str] = []
        self._progress: dict[str, Any] | None = None
        self._lock = threading.Lock()

    @property
    def environment(self) -> Environment:
        """The target with its `site`, as they were at the start and in no session. To change it, load it anew."""
        if self._environment is None:
            raise Failed("The environment no longer exists.")
        return self._environment

    @remembered
    def connection(self) -> SiteConnection:
        return self.connect(self.environment.environment_id)

    def connect(self, target: int | Environment, *, cancellable: bool = True) -> SiteConnection:
        """A line to an environment, by id or not yet stored. One that is not `cancellable` cleans up after a cancel."""
        cancelled = self.cancelled if cancellable else threading.Event()
        return self.on_exit.enter_context(self._connect(target, cancelled))

    def reading(self) -> AbstractContextManager[Context]:
        return self.installation.reading(self.caller)

    def writing(self) -> AbstractContextManager[Context]:
        return self.installation.writing(self.caller)

    def report(self, command: str, data: dict[str, Any]) -> None:
        """Post an ingest command about this environment."""
        target = self.environment
        data = {**data, "environment_id": target.environment_id}
        if not report(self.installation, command, site_id=target.site_id, environment=target.environment, data=data):
            self.say("The result is kept, and will be stored as soon as the service takes it.")

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("Cancelled.")

    def say(self, line: str) -> None:
        self.write(line + "\n")

    def write(self, text: str) -> None:
        """Add to the job's output, up to its limit."""
        with self._lock:
            left = self._room - self._printed
            self._printed += len(text)
            if 0 <= left < len(text):
                self._unsaved.append(f"{text[:left]}\n[Output cut at {self._room:,} characters.]\n")
            elif left > 0:
                self._unsaved.append(text)

    def show_progress(self, **progress: object) -> None:
        with self._lock:
            self._progress = progress

    def take_unsaved(self) -> tuple[str, dict[str, Any] | None]:
        """For the worker: the output and progress since it last asked."""
        with self._lock:
            unsaved = "".join(self._unsaved), self._progress
            self._unsaved, self._progress = [], None
            return unsaved

    def put_back(self, text: str) -> None:
        """For the worker: output that it could not save."""
        with self._lock:
            self._unsaved.insert(0, text)
