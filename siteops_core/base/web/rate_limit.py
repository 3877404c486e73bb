"""Keeps one runaway client from taking a service process for itself."""

import math
import threading
import time
from collections import Counter

from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation


class RateLimit:
    """Counts within each minute of the clock, in memory, so that a refusal costs no write."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._minute = 0
        self._counts: Counter[object] = Counter()
        self._lock = threading.Lock()

    def admit(self, client: object) -> None:
        minute, second = divmod(time.time(), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._counts = int(minute), Counter()
            self._counts[client] += 1
            count = self._counts[client]
        if count > (limit := self._installation.settings.requests_per_minute):
            message = f"More than {limit:,} requests in a minute. Slow down, or raise SITEOPS_REQUESTS_PER_MINUTE."
            raise Problem(message, code="throttled", status=429, headers={"Retry-After": str(math.ceil(60 - second))})
