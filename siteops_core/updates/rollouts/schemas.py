import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, StrictInt, model_validator

from siteops_core.base.schemas import Count, Flag, Reply, TimeText
from siteops_core.jobs.commands.schemas import Choosing
from siteops_core.updates.rollouts.models import Origin, Status, TargetStatus
from siteops_core.updates.schemas import Release
from siteops_core.wordpress.components import UpdatableType

STAGING_WAVE = "staging"
USUAL_WAVES = (STAGING_WAVE, "1", "10%", "100%")
USUAL_SOAK_SECONDS = 300


def _wave(size: int | str) -> str:
    text = str(size).strip().lower()
    if not re.fullmatch(rf"{STAGING_WAVE}|[1-9][0-9]{{0,5}}|([1-9][0-9]?|100)%", text):
        raise ValueError('must be a number of sites, a share such as "10%", or "staging"')
    return text


class NewRollout(Release, Choosing):
    """Without targets, it is for every environment that the caller reaches and that runs it."""

    waves: Annotated[list[Annotated[StrictInt | str, AfterValidator(_wave)]], Field(max_length=50)] = list(USUAL_WAVES)
    """The size of each wave. Whatever is left over forms the last one."""
    soak_seconds: Annotated[Count, Field(le=7 * 86_400)] = USUAL_SOAK_SECONDS
    """How long after each wave its sites are checked again."""
    max_failures: Count = 0
    include_switched_off: Flag = False
    """Also update the environments whose automatic updates are off."""

    @model_validator(mode="after")
    def _names_a_release(self) -> Self:
        if not (self.version or self.package_url):
            raise ValueError("needs version or package_url")
        return self


class TargetRecord(Reply):
    environment_id: int
    site_id: int
    name: str
    environment: str
    wave: int
    """From 1. It is 0 for a target that the plan already skips."""
    status: TargetStatus
    reason: str
    database_changed: bool
    backup_id: str | None
    """The backup that was taken before its update."""


class RolloutRecord(Reply):
    rollout_id: int
    user_id: int | None
    type: UpdatableType
    slug: str
    version: str | None
    origin: Origin
    status: Status
    summary: str = ""
    """What it will do, or has done, in a sentence."""
    wave: int
    soak_seconds: int
    soak_until: TimeText | None
    max_failures: int
    reverting: bool
    created_at: TimeText
    updated_at: TimeText
    targets: list[TargetRecord] = []
