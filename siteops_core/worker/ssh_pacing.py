"""Keeps refused logins from getting this machine shut out of a server, and with it out of that server's other sites.

OpenSSH 9.8 and later give an address five seconds of penalty for each refused login, and drop its connections while
more than fifteen are outstanding. fail2ban by default bans it after five refusals in ten minutes.
"""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from siteops_core.sdk.connection import Step, StepFailed
from siteops_core.worker.ssh_login import Login, LoginRefused

PENALTY_SECONDS = 6.0  # sshd counts in whole seconds.
# Any of them may be refused. This also keeps well below the ten at which sshd starts to drop (MaxStartups).
LOGINS_AT_ONCE = 3
# So many refusals of one login in so many seconds, and it rests.
REFUSALS_ALLOWED = ((2, 60.0), (4, 600.0))


@dataclass
class _Server:
    logging_in: int = 0
    penalised_until: float = 0.0
    refusals: dict[Login, list[tuple[float, str]]] = field(default_factory=dict)


class Pacing:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._servers: defaultdict[tuple[str, int, Login | None], _Server] = defaultdict(_Server)

    @contextmanager
    def turn(self, login: Login, check: Callable[[], None]) -> Iterator[None]:
        """Waits until the server can take one more refusal. `check` raises to end the wait."""
        with self._changed:
            server = self._servers[login.address, login.port, login.jump]
            while not _has_room(server, login):
                check()
                self._changed.wait(0.1)
            server.logging_in += 1
        try:
            yield
        except LoginRefused as refusal:
            with self._changed:
                now = time.monotonic()
                server.penalised_until = max(server.penalised_until, now) + PENALTY_SECONDS
                server.refusals[login] = [*server.refusals.get(login, [])[-10:], (now, refusal.reason)]
            raise
        else:
            with self._changed:
                server.refusals.pop(login, None)
        finally:
            with self._changed:
                server.logging_in -= 1
                self._changed.notify_all()


def _has_room(server: _Server, login: Login) -> bool:
    now, refusals = time.monotonic(), server.refusals.get(login, [])
    rests = [refusals[-count][0] + seconds - now for count, seconds in REFUSALS_ALLOWED if len(refusals) >= count]
    if (rest := max(rests, default=0.0)) > 0:
        raise StepFailed(
            Step.LOGIN,
            f"{refusals[-1][1]} So that the server does not block this machine, the login is not tried again for "
            f"{math.ceil(rest)} seconds, unless you change it.",
        )
    outstanding = math.ceil(max(server.penalised_until - now, 0) / PENALTY_SECONDS)
    # After a refusal one place is left for what sshd rounds up, and for other workers.
    return server.logging_in + outstanding < LOGINS_AT_ONCE - bool(outstanding)
