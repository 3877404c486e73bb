"""How much an update changed the look of the home page, where the worker has a browser."""

from typing import NamedTuple

from siteops_core.jobs.work import Work
from siteops_core.monitoring.captures.browser import NoBrowser, take_screenshots, why_no_browser
from siteops_core.monitoring.captures.images import share_changed
from siteops_core.updates.health import HOME, Health, basic_login
from siteops_core.updates.settings import UpdateSettings
from siteops_core.wordpress.pages import uncached

SECOND_LOOKS = 5


class Look(NamedTuple):
    fault: str | None = None
    note: str | None = None


def photograph(work: Work, health: Health) -> bytes | None:
    return next(iter(_photographs(work, health, 1)), None)


def judge_look(work: Work, health: Health, before: bytes | None) -> Look:
    """A slider or a random picture changes a page too, but not in the same way at every visit."""
    if not (before and (after := photograph(work, health))) or share_changed(before, after) <= _limit(work):
        return Look()
    again = _photographs(work, health, SECOND_LOOKS)
    changed = min(share_changed(before, each) for each in (after, *again))
    by_itself = max((share_changed(after, each) for each in again), default=0)
    if changed - by_itself > _limit(work):
        return Look(fault=f"{HOME}: {changed:.0%} of its pixels changed.")
    return Look(note="The look of the home page was not checked, as it differs from one visit to the next.")


def _photographs(work: Work, health: Health, count: int) -> list[bytes]:
    if _limit(work) >= 1 or why_no_browser(work.installation):
        return []
    try:
        urls = [uncached(health.pages[HOME]) for _ in range(count)]
        shots = take_screenshots(work.installation, urls, login=basic_login(work), cancelled=work.cancelled)
    except NoBrowser as failure:
        work.say(f"The look of the site was not checked. {failure}")
        return []
    if not (images := [each.image for each in shots if each.image]):
        work.say(f"The look of the site was not checked. {shots[0].failure}")
    return images


def _limit(work: Work) -> float:
    return work.installation.configured(UpdateSettings).update_most_pixels_changed
