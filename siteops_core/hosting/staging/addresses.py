"""Changing a site's address in place. Rows are changed one by one, so the site goes on taking orders meanwhile."""

from urllib.parse import urlsplit

from pydantic import BaseModel

from siteops_core.backups.changing import Change
from siteops_core.backups.schemas import ChangeReport
from siteops_core.backups.settling import REPLACING, Sequel
from siteops_core.hosting.staging.recording import announce
from siteops_core.hosting.staging.rewriting import rewrite, rewrite_files, verify, verify_front_page
from siteops_core.hosting.staging.surveys import Side, look_at
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.wordpress.front_page import FrontPage


class Https(BaseModel):
    www: bool
    force: bool


class Move(BaseModel):
    addresses: list[tuple[str, str]]
    options: dict[str, str]


@operation("launch", locks=REPLACING, reports=True)
def launch(work: Work, address: str) -> ChangeReport:
    """The new address is not visited: its DNS may change only after this."""
    with Change(work) as change:
        site = _installed(work)
        home = address if "://" in address else f"{urlsplit(site.home).scheme}://{address}"
        _move(change, site, home)
    verify(change.steady, home)
    if site.environment.is_production and site.survey.blog_public == "0":
        change.note("The site still asks search engines to stay away. Change that under Settings, Reading.")
    announce(work, f"Launched {site.environment.label} at {home}", Action.UPDATED, old=site.home, new=home)
    return change.report


@operation("apply-https", locks=REPLACING, reports=True)
def apply_https(work: Work, https: Https) -> ChangeReport:
    with Change(work) as change:
        site = _installed(work)
        name = site.home.partition("://")[2]
        home = f"https://www.{name.removeprefix('www.')}" if https.www else f"https://{name}"
        page = None if https.force else FrontPage(work, home)
        if page and page.before.page is None and not page.before.refused:
            raise Failed(
                f"{home} does not answer, so the site would be out of reach. {page.before.problem}"
                " Nothing was changed. To go on all the same, send force: true.",
                code="https_unavailable",
            )
        _move(change, site, home)
    verify(change.steady, home)
    if page:
        verify_front_page(page)
    announce(work, f"Applied HTTPS to {site.environment.label} at {home}", Action.UPDATED, old=site.home, new=home)
    return change.report


@operation("move-address", repeatable=True)
def move_address(work: Work, move: Move) -> ChangeReport:
    report = ChangeReport()
    report.old_address.add(rewrite(work, work.connection, addresses=move.addresses, options=move.options))
    report.old_address.add(rewrite_files(work, move.addresses, is_copy=False))
    return report


def _installed(work: Work) -> Side:
    site = look_at(work, work.environment)
    if not site.survey.stored_home:
        raise Failed("The site's database holds no valid address. Is WordPress installed?", code="invalid_target")
    return site


def _move(change: Change, site: Side, home: str) -> None:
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
    if change.take_undo_point().database is None:
        raise Failed("The database could not be saved first, so nothing was changed.", code="no_undo_point")
    move = Move(addresses=[(old, home) for old in olds], options={"home": home, "siteurl": siteurl})
    change.finish_with(Sequel.of(move_address, move))
