"""The daily check. A site that could not be looked up is an error in the log, and never counts as clean."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import delete

from siteops_core.alerts.facts import at_most_a_page
from siteops_core.auth.operator import alert_operator
from siteops_core.base.clock import as_text, now
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.census.places import Place, places
from siteops_core.providers.drivers import find_operator_driver
from siteops_core.sdk import CredentialsRefused, ProviderError, RateLimited, ThreatLists, VendorRefused
from siteops_core.sites.models import PRODUCTION, Environment
from siteops_core.web_risk.models import WebRiskLog
from siteops_core.web_risk.schemas import Details, Lookup, Unchecked

DEFAULT_DRIVER = "web_risk"
KEPT = timedelta(days=90)
MOST_ERRORS_LISTED = 100
MOST_FAULTS_IN_A_ROW = 10


def look_up(driver: ThreatLists, site_id: int, name: str, url: str) -> Lookup:
    listing = driver.look_up(url)
    return Lookup(
        site_id=site_id,
        site_name=name,
        home_url=url,
        threat_types=list(listing.threat_types) if listing else [],
        expire_time=as_text(listing.expires_at) if listing and listing.expires_at else None,
    )


@recurring("web-risk", every=timedelta(days=1))
def check_fleet(installation: Installation) -> None:
    """Look every Production address up in the threat lists, if a web risk provider is set up."""
    if installation.settings.offline:
        return
    with installation.calling_out() as ctx:
        if (driver := find_operator_driver(ctx, ThreatLists, default=DEFAULT_DRIVER)) is None:
            return
        sites = places(ctx, Environment.environment == PRODUCTION, Environment.home_url != "").values()
        threats, errors = _look_up_all(driver, sites)
    log = WebRiskLog(
        total_sites=len(sites),
        threats_found=len(threats),
        errors_count=len(errors),
        details=Details(threats=threats, errors=errors[:MOST_ERRORS_LISTED]),
    )
    with installation.writing() as ctx:
        ctx.db.execute(delete(WebRiskLog).where(WebRiskLog.created_at < now() - KEPT))
        ctx.db.add(log)
        if threats:
            alert_operator(ctx, _mail(threats))
    if errors and len(errors) == len(sites):
        raise ProviderError(f"No site could be looked up. {errors[0]['error']}")


def _look_up_all(driver: ThreatLists, sites: Iterable[Place]) -> tuple[list[Lookup], list[Unchecked]]:
    threats, errors, faults, reason = [], [], 0, ""
    for site in sites:
        if faults < MOST_FAULTS_IN_A_ROW:
            try:
                found = look_up(driver, site.site_id, site.name, site.home_url)
            except ProviderError as error:
                reason = str(error)
                if isinstance(error, CredentialsRefused | RateLimited):
                    faults = MOST_FAULTS_IN_A_ROW
                elif not isinstance(error, VendorRefused):  # That one is about this address alone.
                    faults += 1
            else:
                faults = 0
                threats += [found] if found["threat_types"] else []
                continue
        errors.append(Unchecked(site_id=site.site_id, name=site.name, home_url=site.home_url, error=reason))
    return threats, errors


def _mail(threats: list[Lookup]) -> Mail:
    about = f"{len(threats):,} sites" if len(threats) > 1 else threats[0]["site_name"]
    said = "A threat list says that these sites may be unsafe, so browsers may warn their visitors."
    lines = [f"{each['site_name']}, {each['home_url']}: {', '.join(each['threat_types'])}" for each in threats]
    return Mail(f"Web risk warning: {about}", [said], bullets=at_most_a_page(lines))
