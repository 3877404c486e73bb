"""A line to a server through a jump host. The jump host relays encrypted bytes, and is told no site's credentials."""

import threading
from collections.abc import Callable
from typing import Any

import paramiko

from siteops_core.sdk.connection import StepFailed
from siteops_core.worker.ssh_login import HostKeyChanged, Login


class JumpFailed(StepFailed):
    """Not a `LoginRefused` or a `HostKeyChanged`, which would be held against the server behind it."""

    def __init__(self, jump: Login, cause: StepFailed) -> None:
        super().__init__(cause.step, f"at the jump host {jump.address}, {cause.reason}")
        self.offered = cause.offered if isinstance(cause, HostKeyChanged) else ""


class Tunnel:
    """Stands in for a socket. Closing it hands the jump host's transport back, for the next tunnel."""

    def __init__(self, channel: paramiko.Channel, hand_back: Callable[[], None]) -> None:
        self._channel, self._hand_back, self._once = channel, hand_back, threading.Lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)

    def close(self) -> None:
        if self._once.acquire(blocking=False):
            try:
                self._channel.close()
            except EOFError:
                pass
            finally:
                self._hand_back()
