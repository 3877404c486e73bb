"""Changing a site's address in place. Rows are changed one by one, so the site goes on taking orders meanwhile."""

from urllib.parse import urlsplit

from pydantic import BaseModel

from siteops_core.backups.taking import take_undo_point
from siteops_core.backups.undoing import REPLACING, Change
from siteops_core.hosting.staging.recording import announce
from siteops_core.hosting.staging.rewriting import front_page, rewrite, verify, verify_front_page
from siteops_core.hosting.staging.surveys import Side, look_at
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action


class Https(BaseModel):
    www: bool
    force: bool


@operation("launch", locks=REPLACING)
def launch(work: Work, address: str) -> None:
    """The new address is not visited: its DNS may change only after this."""
    site = _installed(work)
    home = address if "://" in address else f"{urlsplit(site.home).scheme}://{address}"
    _move(work, site, home)
    if site.environment.is_production and site.survey.blog_public == "0":
        work.say("The site still asks search engines to stay away. Change that under Settings, Reading.")
    announce(work, f"Launched {site.environment.label} at {home}", Action.UPDATED, old=site.home, new=home)


@operation("apply-https", locks=REPLACING)
def apply_https(work: Work, https: Https) -> None:
    site = _installed(work)
    name = site.home.partition("://")[2]
    home = f"https://www.{name.removeprefix('www.')}" if https.www else f"https://{name}"
    before = None if https.force else front_page(work, home)
    if before and before.page is None and not before.refused:
        raise Failed(
            f"{home} does not answer, so the site would be out of reach. {before.problem}"
            " Nothing was changed. To go on all the same, send force: true.",
            code="https_unavailable",
        )
    _move(work, site, home)
    if before:
        verify_front_page(work, home, worked_before=not before.problem)
    announce(work, f"Applied HTTPS to {site.environment.label} at {home}", Action.UPDATED, old=site.home, new=home)


def _installed(work: Work) -> Side:
    site = look_at(work, work.environment)
    if not site.survey.stored_home:
        raise Failed("The site's database holds no valid address. Is WordPress installed?", code="invalid_target")
    return site


def _move(work: Work, site: Side, home: str) -> None:
    survey = site.survey
    olds = (survey.stored_home, survey.home)
    # WordPress may have a folder of its own below the address, or another host altogether.
    folders = (survey.stored_siteurl[len(old) :] for old in olds if f"{survey.stored_siteurl}/".startswith(f"{old}/"))
    siteurl = next((home + folder for folder in folders), survey.stored_siteurl)
    fixed = {
        "WP_HOME": (survey.fixed_home, home),
        "WP_SITEURL": (
            survey.fixed_siteurl,
            survey.fixed_siteurl if survey.fixed_siteurl.startswith(home) else siteurl,
        ),
        "DOMAIN_CURRENT_SITE": (survey.fixed_network, urlsplit(home).netloc),
    }
    if edits := [f"{name} to {wanted}" for name, (value, wanted) in fixed.items() if value not in ("", wanted)]:
        raise Failed(
            f"wp-config.php fixes the address, so nothing was changed. Set {' and '.join(edits)} there, and repeat.",
            code="fixed_address",
        )
    Change(work, f"backup {take_undo_point(work)[:8]}").begin()
    rewrite(work, site.connection, addresses=[(old, home) for old in olds], options={"home": home, "siteurl": siteurl})
    verify(work.connect(site.environment.environment_id, cancellable=False), home)
