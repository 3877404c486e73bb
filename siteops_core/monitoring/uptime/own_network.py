"""Tells a site that is gone from a worker that is cut off."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import func, select

from siteops_core.base.installation import Installation
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.monitoring.uptime.settings import UptimeSettings
from siteops_core.sites.models import Environment
from siteops_core.wordpress.pages import visit

FEWEST_WITNESSES, MOST_WITNESSES = 3, 5


class OwnNetwork:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._lock = threading.Lock()
        self._worked_at = self._failed_at = -math.inf

    def note_answer(self) -> None:
        self._worked_at = time.monotonic()

    def worked_since(self, moment: float) -> bool:
        """Asks witnesses only if nothing has been learnt since, so a thousand failures share one answer."""
        with self._lock:
            if max(self._worked_at, self._failed_at) < moment:
                if self._a_witness_answers():
                    self.note_answer()
                else:
                    self._failed_at = time.monotonic()
            return self._worked_at > self._failed_at

    def _a_witness_answers(self) -> bool:
        """With too few witnesses to tell, the site is blamed: a false alarm is better than a missed one."""
        settings, allowed = self._installation.configured(UptimeSettings), self._installation.settings
        if not (urls := settings.uptime_control_urls or self._working_sites()):
            return True

        def answers(url: str) -> bool:
            seen = visit(url, allowed_hosts=allowed.allow_private_hosts, timeout=settings.uptime_timeout_seconds)
            return seen.page is not None or seen.refused

        with ThreadPoolExecutor(len(urls)) as pool:
            return any(pool.map(answers, urls))

    def _working_sites(self) -> list[str]:
        server = func.coalesce(func.nullif(Environment.address, ""), Environment.home_url).label("server")
        working = select(Environment.home_url, server, Monitor.checked_at).join(Monitor)
        up = working.where(Monitor.state == State.UP).subquery()
        one_each = select(func.min(up.c.home_url)).group_by(up.c.server).order_by(func.max(up.c.checked_at).desc())
        with self._installation.reading() as ctx:
            urls = list(ctx.db.scalars(one_each.limit(MOST_WITNESSES)))
        return urls if len(urls) >= FEWEST_WITNESSES else []
