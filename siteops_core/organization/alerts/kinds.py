"""Declares the kinds of alert."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.declarations import declare
from siteops_core.organization.alerts.models import Urgency


@dataclass(frozen=True, kw_only=True)
class Finding:
    key: str
    """What makes it the same alert from one look to the next."""
    name: str
    summary: str
    """Whoever reaches the site reads it. Only administrators read `evidence`."""
    evidence: Sequence[str] = ()
    marks: Sequence[str] = ("raised",)
    """Its parts, such as files or warning stages. Each new one is news. With none, it is shown but not sent."""
    at: datetime | None = None
    site_id: int | None = None
    environment_id: int | None = None
    environment: str | None = None
    links: Mapping[str, int] = field(default_factory=dict)
    group: str = ""
    """Channels hear once of all open alerts in a group, such as the sites of one failed server."""
    is_held: bool = False
    """More is about to be known, so it is sent a little later."""


Look = Callable[[Context, int | None], Iterable[Finding]]


@dataclass(frozen=True)
class AlertKind:
    name: str
    title: str
    severity: Urgency
    needs: Right
    look: Look
    of_environments: bool
    mails_itself: bool
    is_event: bool
    is_polled: bool


def condition(
    name: str,
    title: str,
    severity: Urgency,
    *,
    needs: Right = Right.SITES,
    of_environments: bool = True,
    mails_itself: bool = False,
    is_event: bool = False,
    is_polled: bool = True,
) -> Callable[[Look], AlertKind]:
    """Declare `function(ctx, environment_id)`, which yields what is wrong now, there or, with None, anywhere.

    What it no longer yields is cleared. A kind that `mails_itself` gets a plain mail, and any other is left to a
    task that words one from `take_news`. An event, which nothing undoes, is also cleared by acknowledging it. A kind
    that is costly to look at, and has a task of its own, is not `is_polled` twice a minute.
    """

    def decorate(look: Look) -> AlertKind:
        kind = AlertKind(name, title, severity, needs, look, of_environments, mails_itself, is_event, is_polled)
        declare(look, name, kind)
        return kind

    return decorate
