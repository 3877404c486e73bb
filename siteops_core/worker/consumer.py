"""The worker: a huey consumer for each lane, with the loops that keep its tasks' rows true."""

import os
import socket
import threading
import time
from collections.abc import Callable
from functools import partial

import structlog
from sqlalchemy import delete, select, tuple_, update

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import Chore
from siteops_core.base.secrets import random_token
from siteops_core.jobs.claims import lease_end
from siteops_core.jobs.models import Job, JobStatus, Lane, Task, TaskState, WorkerPresence
from siteops_core.jobs.queues import Queues
from siteops_core.jobs.recurring_runs import due_tasks, run_recurring
from siteops_core.jobs.settings import JobSettings
from siteops_core.sites.models import DEFAULT_QUEUE
from siteops_core.worker.logins import Connector
from siteops_core.worker.running import RunningTask

log = structlog.get_logger()
TEND_SECONDS = 0.1
CLEAN_UP_SECONDS = 10


class Worker:
    """huey's own consumer polls once per thread and backs off when idle; this one polls once per lane, steadily."""

    def __init__(self, installation: Installation, queue: str = DEFAULT_QUEUE, *, runs_recurring: bool = True) -> None:
        self._installation = installation
        self._settings = installation.configured(JobSettings)
        self._queue = queue
        self._runs_recurring = runs_recurring
        self._name = f"{socket.gethostname()}:{os.getpid()}:{random_token(4)}"
        self._connector = Connector(installation)
        self._running: set[RunningTask] = set()
        self._busy: set[threading.Thread] = set()
        self._loops: list[tuple[threading.Thread, threading.Event]] = []
        self._draining = threading.Event()
        self._stopped = threading.Event()
        self._renewed_at = time.monotonic()

    def start(self) -> None:
        for lane in Lane:
            width = self._settings.background_threads if lane is Lane.BACKGROUND else self._settings.worker_threads
            self._loop(partial(self._consume, lane, threading.Semaphore(width)), 0, until=self._draining)
        for chore in self._installation.declared.all(Chore):
            self._loop(partial(chore.run, self._installation), chore.every.total_seconds(), until=self._draining)
        if self._runs_recurring:
            self._loop(self._start_due_tasks, 1, until=self._draining)
        self._loop(self._tend_tasks, TEND_SECONDS, until=self._stopped)
        self._loop(self._renew_leases, self._settings.lease_seconds / 4, until=self._stopped)
        self._loop(self._give_up_unrenewed, 1, until=self._stopped)
        self._loop(self._connector.pool.close_idle, 5, until=self._stopped)
        log.info("worker started", queue=self._queue, name=self._name)

    def stop(self) -> None:
        """Take no new task, let the running ones finish for a while, and interrupt the rest."""
        log.info("worker stopping", running=len(self._running))
        self._end_loops(self._draining)
        self._join_busy(self._settings.drain_seconds)
        for running in self._running.copy():
            running.work.cancelled.set()
        self._join_busy(CLEAN_UP_SECONDS)
        self._end_loops(self._stopped)
        self._connector.pool.close()
        with self._installation.writing() as ctx:
            ctx.db.execute(delete(WorkerPresence).where(WorkerPresence.name == self._name))

    def _consume(self, lane: Lane, free_threads: threading.Semaphore) -> None:
        if not free_threads.acquire(timeout=0.2):
            return
        task_id = None
        try:
            task_id = self._installation.part(Queues).get(self._queue, lane).take()
        finally:
            if task_id is None:
                free_threads.release()
        if task_id is not None:
            self._in_thread(partial(self._run, task_id, free_threads))

    def _run(self, task_id: int, free_threads: threading.Semaphore) -> None:
        running = None
        try:
            if running := RunningTask.claim(self._installation, task_id, self._connector.connect):
                self._running.add(running)
                running.run()
        finally:
            self._running.discard(running)
            free_threads.release()

    def _tend_tasks(self) -> None:
        if not (tasks := self._running.copy()):
            return
        with self._installation.reading() as ctx:
            ours = Job.job_id.in_({running.work.task.job_id for running in tasks})
            cancelled = set(ctx.db.scalars(select(Job.job_id).where(ours, Job.status == JobStatus.CANCELLED)))
        for running in tasks:
            if running.work.task.job_id in cancelled:
                running.work.cancelled.set()
            _succeeds(running.save)

    def _renew_leases(self) -> None:
        began = time.monotonic()
        held = {(running.work.task.task_id, running.work.task.attempt): running for running in self._running.copy()}
        with self._installation.writing() as ctx:
            ctx.db.merge(WorkerPresence(name=self._name, queue=self._queue, seen_at=now()))
            ours = update(Task).where(tuple_(Task.task_id, Task.attempt).in_(held), Task.state == TaskState.RUNNING)
            renewal = ours.values(lease_until=lease_end(ctx)).returning(Task.task_id, Task.attempt)
            renewed = set(ctx.db.execute(renewal)) if held else set()
        self._renewed_at = began
        for lost in held.keys() - renewed:
            held[lost].work.cancelled.set()

    def _give_up_unrenewed(self) -> None:
        """Cut off from the database, this worker must assume that its tasks' locks have gone to others."""
        if time.monotonic() - self._renewed_at > self._settings.lease_seconds:
            for running in self._running.copy():
                running.work.cancelled.set()

    def _start_due_tasks(self) -> None:
        for task in due_tasks(self._installation):
            self._in_thread(partial(run_recurring, self._installation, task))

    def _in_thread(self, action: Callable[[], object]) -> None:
        def run() -> None:
            _succeeds(action)
            self._busy.discard(thread)

        self._busy.add(thread := threading.Thread(target=run, daemon=True))
        thread.start()

    def _loop(self, step: Callable[[], object], pause: float, *, until: threading.Event) -> None:
        def repeat() -> None:
            while not until.is_set():
                until.wait(pause if _succeeds(step) else max(pause, 1))

        thread = threading.Thread(target=repeat, daemon=True)
        self._loops.append((thread, until))
        thread.start()

    def _end_loops(self, signal: threading.Event) -> None:
        signal.set()
        for thread, until in self._loops:
            if until is signal:
                thread.join(CLEAN_UP_SECONDS)

    def _join_busy(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for thread in self._busy.copy():
            thread.join(max(0, deadline - time.monotonic()))


def _succeeds(action: Callable[[], object]) -> bool:
    try:
        action()
    except Exception:
        log.exception("a step of the worker failed")
        return False
    return True
