from enum import StrEnum
from typing import Annotated

from pydantic import Field

from siteops_core.base.schemas import Flag, Reply, if_given
from siteops_core.jobs.commands.schemas import Choosing
from siteops_core.updates.rollouts.schemas import RolloutRecord
from siteops_core.updates.schemas import Component, VersionText
from siteops_core.wordpress.components import UpdatableType


class Blocker(StrEnum):
    """Why the schedule does not update an environment now. The first that applies is given."""

    NO_PACKAGE = "no_package"
    OBSTACLE = "obstacle"
    EXCLUDED = "excluded"
    HELD = "held"
    SWITCHED_OFF = "switched_off"
    FAILED_HERE = "failed_here"
    APPROVAL = "approval"
    WAITING = "waiting"
    WINDOW = "window"


class State(StrEnum):
    """In the order of the list."""

    HELD = "held"
    CLOSED = "closed"
    NO_PACKAGE = "no_package"
    UNCHECKED = "unchecked"
    NEEDS_APPROVAL = "needs_approval"
    STOPPED = "stopped"
    ROLLING_OUT = "rolling_out"
    AVAILABLE = "available"
    WAITING = "waiting"
    BLOCKED = "blocked"
    ABANDONED = "abandoned"


class Behind(Reply):
    environment_id: int
    site_id: int
    installed: str
    blocked_by: Blocker | None
    detail: str | None = if_given()
    """The obstacle, or why the site could not be asked. Left out if there is none."""


class Fix(Reply):
    advisory: str
    title: str
    severity: str | None
    cve: str
    link: str


class PendingUpdate(Reply):
    type: UpdatableType | None
    """Null for the one entry of the environments that could not be asked."""
    slug: str
    title: str
    version: str | None
    """Null where there is no release: in the states `unchecked`, `closed` and `abandoned`."""
    state: State
    is_urgent: bool
    """It is a security fix, and will not reach some site unless a person acts."""
    needs_you: str | None
    """Why it will not go out unless a person acts."""
    rollout_id: int | None
    hold_id: int | None
    fixes: list[Fix]
    environments: list[Behind]


class ChosenUpdate(Component):
    version: VersionText


class Application(Choosing):
    """Without targets, each update is for all that are offered it."""

    updates: Annotated[list[ChosenUpdate], Field(min_length=1, max_length=500)] | None = None
    """By default, all that can be installed."""
    include_switched_off: Flag = False
    """Also update the environments whose automatic updates are off."""
    start: Flag = False
    """Start the rollouts too, and not only plan them."""


class Applied(Reply):
    rollouts: list[RolloutRecord]
