"""Real workers on a clock that stands still while any of their threads computes, and then jumps to the next event."""

import heapq
import itertools
import threading
import time
from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

from siteops_core.base import clock, queues
from siteops_core.base.leases import Keeper
from siteops_core.incidents import alerts
from siteops_core.jobs.recurring_runs import due_tasks, run_recurring
from siteops_core.jobs.scheduling import turns
from siteops_core.monitoring.uptime import checking
from siteops_core.worker import consumer, ssh_pacing

SAMPLE_SECONDS = 1800
"""What runs more often than this, and starts no work, runs only this often. Its CPU time is scaled up."""
STEPPED = {"_start_due_tasks": 60, "put_what_is_due": 60}
SCHEDULER = "start-scheduled-work"
UPTIME_SECONDS = 600
SAMPLE_EVERY = 10


class Simulation:
    def __init__(self, began, length, cleanup):
        self.began, self.length, self.seconds = began, length, 0
        self.cpu, self.left_out, self.calls = Counter(), Counter(), Counter()
        self.has_news = True
        self._events, self._order, self._consumers = [], itertools.count(), []
        self._changed, self._computing = threading.Condition(), 0
        self._own = threading.local()
        check = lambda target, args, daemon: SimpleNamespace(  # noqa: E731
            start=lambda: self.spawn(partial(self.measured, "uptime", partial(target, *args), length / UPTIME_SECONDS))
        )
        for patched in (
            patch.object(clock, "datetime", SimpleNamespace(now=lambda _: self.now())),
            patch.object(queues, "WAIT_SECONDS", 0),
            patch.object(consumer, "FULL_SECONDS", 0),
            patch.object(queues.Queue, "put", self._with_news(queues.Queue.put)),
            patch.object(checking, "threading", SimpleNamespace(Thread=check)),
            patch.object(ssh_pacing, "threading", SimpleNamespace(Condition=partial(_Condition, self))),
            patch.object(turns, "enrol", self._now_and_then("enrolling", turns.enrol)),
            patch.object(
                alerts, "refresh_if_changed", self._now_and_then("alerts after syncs", alerts.refresh_if_changed)
            ),
            patch.object(consumer, "due_tasks", self._sampled_tasks),
            patch.object(consumer, "run_recurring", self._run_recurring),
        ):
            cleanup.enter_context(patched)

    def now(self) -> datetime:
        return self.began + timedelta(seconds=self.seconds)

    def at(self, seconds, action):
        with self._changed:
            heapq.heappush(self._events, (seconds, next(self._order), action))

    def every(self, seconds, action, until=float("inf")):
        def repeat():
            if self.seconds < until:
                self.at(self.seconds + seconds, repeat)
                action()

        self.at(self.seconds, repeat)

    def spawn(self, action):
        def run():
            try:
                action()
            finally:
                self._count(-1)

        self._count(1)
        threading.Thread(target=run, daemon=True).start()

    def sleep(self, seconds):
        """For a spawned thread."""
        woken = threading.Event()
        self.at(self.seconds + seconds, lambda: (self._count(1), woken.set()))
        self._count(-1)
        woken.wait()

    def measured(self, name, action, scale=1):
        outer, began = getattr(self._own, "name", None), time.thread_time()
        self._own.name = name
        try:
            return action()
        finally:
            spent = time.thread_time() - began
            with self._changed:
                self.cpu[self._own.name] += spent * scale
                self.left_out[self._own.name] += spent * (scale - 1)
                self.calls[self._own.name] += scale
                if outer:
                    self.cpu[outer] -= spent
            self._own.name = outer

    def count_as(self, name):
        self._own.name = name

    def run_until(self, seconds):
        while self._events and self._events[0][0] <= seconds:
            self.seconds = self._events[0][0]
            while self._events and self._events[0][0] == self.seconds:
                with self._changed:
                    action = heapq.heappop(self._events)[2]
                action()
            self._settle()
        self.seconds = seconds

    def start_worker(self, installation):
        _Worker(self, installation).start()
        self.every(240, partial(self.measured, "leases", installation.part(Keeper).renew, 48))

    def add_loop(self, step, pause):
        name = getattr(step, "func", step).__name__
        if not pause:
            self._consumers.append(step)
        elif name == "check_uptime":
            scaled = partial(self.measured, "uptime", step, self.length / UPTIME_SECONDS)
            self.every(pause, scaled, until=self.seconds + UPTIME_SECONDS)
        else:
            seconds = max(pause, STEPPED.get(name, SAMPLE_SECONDS))
            self.every(seconds, partial(self.measured, name, step, seconds / pause))

    def _settle(self):
        """Until every thread sleeps, and no worker can take another message."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._computing)
            if not self.has_news:
                return
            self.has_news = False
            self._consumers.append(self._consumers.pop(0))  # So that the workers take turns at being first.
            for step in self._consumers:
                self.measured("taking messages", step)

    def _count(self, change):
        with self._changed:
            self._computing += change
            self._changed.notify_all()

    def _with_news(self, put):
        def put_and_tell(*arguments, **options):
            put(*arguments, **options)
            self.has_news = True

        return put_and_tell

    def _now_and_then(self, name, step):
        """For a step that is repeated by polling too, or finds nothing to do after its first time."""

        def sampled(*arguments):
            if self.seconds % SAMPLE_SECONDS < SAMPLE_SECONDS / SAMPLE_EVERY:
                self.measured(name, partial(step, *arguments), SAMPLE_EVERY)

        return sampled

    def _sampled_tasks(self, installation):
        is_time = self.seconds % SAMPLE_SECONDS == 0
        return [each for each in due_tasks(installation) if is_time or each.name == SCHEDULER]

    def _run_recurring(self, installation, task):
        scale = 1 if task.name == SCHEDULER else max(1, SAMPLE_SECONDS / task.every.total_seconds())
        self.measured(task.name, partial(run_recurring, installation, task), scale)


class _Worker(consumer.Worker):
    """The simulation turns its loops and counts its threads."""

    def __init__(self, simulation, installation):
        super().__init__(installation)
        self._simulation = simulation

    def _loop(self, step, pause, *, until):
        self._simulation.add_loop(step, pause)

    def _in_thread(self, action, then=lambda: None):
        simulation = self._simulation
        is_message = getattr(action, "func", None) is not consumer.run_recurring

        def run():
            try:
                simulation.measured("tasks that were set aside", action) if is_message else action()
            finally:
                then()
                simulation.has_news |= is_message

        simulation.has_news |= is_message
        simulation.spawn(run)


class _Condition(threading.Condition):
    def __init__(self, simulation):
        super().__init__()
        self._simulation = simulation

    def wait(self, timeout=None):
        self.release()
        self._simulation.sleep(1)
        self.acquire()
