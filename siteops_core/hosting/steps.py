"""Declares the steps of provider actions, and what one is handed while it runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare
from siteops_core.base.errors import Conflict
from siteops_core.base.leases import Lease
from siteops_core.hosting.connections import Host, host_from
from siteops_core.hosting.models import ProviderAction
from siteops_core.providers.models import Provider
from siteops_core.sdk import Hosting, RateLimited, remembered
from siteops_core.sites.models import Site

MOST_MISSES = 10


class NotYet(Exception):
    """Run the step again later. The message says what it waits for."""


class LeaseLost(Exception):
    """Another process has taken the action over."""


class Turn:
    """One process's hold on an action. What a step writes after its last vendor call is committed with its end."""

    def __init__(self, ctx: Context, action: ProviderAction, lease: Lease) -> None:
        self.ctx = ctx
        self.action = action
        self._lease = lease

    @remembered
    def host(self) -> Host:
        return host_from(self.ctx, self.action.provider, self.ctx.db.get(Provider, self.action.provider_id or 0))

    @property
    def driver(self) -> Hosting:
        return self.host.driver

    @property
    def site(self) -> Site:
        if site := self.ctx.db.get(Site, self.action.site_id or 0):
            return site
        raise Conflict("The site has been erased.")

    def held(self) -> ProviderAction:
        """The action, locked for a change."""
        if not self._lease.is_held(self.ctx):
            raise LeaseLost
        return self.ctx.locked(self.action)

    @contextmanager
    def sending(self) -> Iterator[Hosting]:
        """Wrap a call that must not be made twice. If its answer is lost, the step's next run sees `maybe_sent`."""
        driver, before = self.driver, self.action.maybe_sent
        self._note_sent(True)
        try:
            yield driver
        except RateLimited:
            self._note_sent(before)
            raise

    def wait_before_resending(self, what: str) -> None:
        """For a step that has looked in vain for what it may have asked for. A vendor is slow to list new things."""
        if self.action.maybe_sent and self.action.misses < MOST_MISSES:
            self.held().misses += 1
            self.ctx.call_out()
            raise NotYet(f"{self.action.provider} gave no clear answer. Looking for {what} before asking again.")

    def _note_sent(self, maybe_sent: bool) -> None:
        action = self.held()
        action.maybe_sent, action.misses = maybe_sent, 0
        self.ctx.call_out()


@dataclass(frozen=True)
class Step:
    run: Callable[[Turn], str | None]


def step(name: str) -> Callable[[Function], Function]:
    """Declare `function(turn)`, which returns the id of the vendor's operation to wait for, if there is one.

    Stored actions hold the name, perhaps followed by a colon and an argument, so it can never change.
    """
    return lambda function: declare(function, name, Step(function))
