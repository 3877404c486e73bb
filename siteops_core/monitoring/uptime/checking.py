"""Runs the checks that are due. They are not jobs: thousands of them would bury the queue and the job log."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial
from queue import SimpleQueue

import structlog
from sqlalchemy import select, update

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.monitoring.uptime.enrolling import IS_WATCHED
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.monitoring.uptime.own_network import OwnNetwork
from siteops_core.monitoring.uptime.results import Result, store_results
from siteops_core.monitoring.uptime.settings import UptimeSettings
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.pages import logins_of
from siteops_core.wordpress.pages import Visit, visit, with_and_without_caches

log = structlog.get_logger()


@dataclass(frozen=True)
class Check:
    environment_id: int
    url: str
    server: str
    is_failing: bool
    login: tuple[str, str] | None = field(default=None, repr=False)


class Checker:
    """Each check has a thread, which only fetches. One round stores all that has ended, and starts what is due."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._network = OwnNetwork(installation)
        self._running: dict[int, Check] = {}
        self._ended: SimpleQueue[Result] = SimpleQueue()

    def run_round(self) -> None:
        if results := [self._ended.get() for _ in range(self._ended.qsize())]:
            for result in results:
                del self._running[result.environment_id]
            with self._installation.writing() as ctx:
                store_results(ctx, results)
        for check in self._claim(self._choose()):
            threading.Thread(target=self._run, args=(check,), daemon=True).start()
            self._running[check.environment_id] = check

    def _choose(self) -> list[Check]:
        """No server gets more than its share of the threads, and all failing sites together get only half."""
        settings = self._installation.configured(UptimeSettings)
        is_failing = Monitor.failures > 0
        due = (
            select(Monitor.environment_id, Environment.home_url, Environment.address, is_failing)
            .select_from(Monitor)
            .join(Environment)
            .join(Site)
            .where(Monitor.due_at <= now(), IS_WATCHED)
            .order_by((is_failing & (Monitor.state != State.DOWN)).desc(), Monitor.due_at)
        )
        with self._installation.reading() as ctx:
            rows = ctx.db.execute(due).all()
        on_server = Counter(check.server for check in self._running.values())
        room_for_failing = settings.uptime_threads // 2 - sum(check.is_failing for check in self._running.values())
        chosen: list[Check] = []
        for environment_id, url, address, failing in rows:
            if len(self._running) + len(chosen) >= settings.uptime_threads:
                break
            server = address or url
            has_room = on_server[server] < settings.uptime_checks_per_server and (room_for_failing > 0 or not failing)
            if has_room and environment_id not in self._running:
                chosen.append(Check(environment_id, url, server, failing))
                on_server[server] += 1
                room_for_failing -= failing
        return chosen

    def _claim(self, checks: list[Check]) -> list[Check]:
        """Those that no other worker took first. If this one dies, they are due again a little later."""
        if not checks:
            return []
        lease = timedelta(seconds=self._installation.configured(UptimeSettings).uptime_timeout_seconds * 3 + 60)
        chosen = Monitor.environment_id.in_([check.environment_id for check in checks])
        free = select(Monitor.environment_id).where(chosen, Monitor.due_at <= now()).with_for_update(skip_locked=True)
        with self._installation.writing() as ctx:
            ours = set(ctx.db.scalars(free))
            ctx.db.execute(update(Monitor).where(Monitor.environment_id.in_(ours)).values(due_at=now() + lease))
            logins = logins_of(ctx, ours)
        return [replace(each, login=logins.get(each.environment_id)) for each in checks if each.environment_id in ours]

    def _run(self, check: Check) -> None:
        began_at = now()
        try:
            seen, cut_off = self._look(check)
        except Exception:
            log.exception("an uptime check failed", environment_id=check.environment_id)
            seen, cut_off = Visit("The check itself failed. The worker's log says why.", 0, refused=True), False
        self._ended.put(Result(check.environment_id, began_at, seen, cut_off))

    def _look(self, check: Check) -> tuple[Visit, bool]:
        if not check.url:
            return Visit("The environment has no home URL yet. Sync it first.", 0, refused=True), False
        began = time.monotonic()
        look = partial(
            visit,
            allowed_hosts=self._installation.settings.allow_private_hosts,
            login=check.login,
            timeout=self._installation.configured(UptimeSettings).uptime_timeout_seconds,
        )
        seen = with_and_without_caches(look, check.url)
        if seen.page:
            self._network.note_answer()
            return replace(seen, page=replace(seen.page, body=b"")), False
        return seen, not seen.refused and not self._network.worked_since(began)


@chore(every=timedelta(seconds=1))
def check_uptime(installation: Installation) -> None:
    installation.part(Checker).run_round()
