"""How much an update changed the look of the home page, where the worker has a browser."""

from siteops_core.jobs.work import Work
from siteops_core.monitoring.captures.browser import NoBrowser, take_screenshots, why_no_browser
from siteops_core.monitoring.captures.images import share_changed
from siteops_core.updates.health import HOME, Health, basic_login, uncached
from siteops_core.updates.settings import UpdateSettings


def photograph(work: Work, health: Health) -> bytes | None:
    if _limit(work) >= 1 or why_no_browser(work.installation):
        return None
    try:
        urls = [uncached(health.pages[HOME])]
        [shot] = take_screenshots(work.installation, urls, login=basic_login(work), cancelled=work.cancelled)
    except NoBrowser as failure:
        work.say(f"The look of the site was not checked. {failure}")
        return None
    if shot.failure:
        work.say(f"The look of the site was not checked. {shot.failure}")
    return shot.image or None


def why_looks_broken(work: Work, health: Health, before: bytes | None) -> str | None:
    if before and (after := photograph(work, health)) and (share := share_changed(before, after)) > _limit(work):
        return f"{HOME}: {share:.0%} of its pixels changed."
    return None


def _limit(work: Work) -> float:
    return work.installation.configured(UpdateSettings).update_most_pixels_changed
