from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict
from siteops_core.base.web.endpoints import endpoint
from siteops_core.providers.drivers import Unconfigured, operator_driver
from siteops_core.sdk import ThreatLists
from siteops_core.sites.models import Site
from siteops_core.web_risk.checking import DEFAULT_DRIVER, look_up
from siteops_core.web_risk.models import WebRiskLog
from siteops_core.web_risk.schemas import LogRecord, Lookup


@endpoint("GET", "/web-risk-logs", needs=Right.ADMIN)
def list_web_risk_logs(ctx: Context) -> list[LogRecord]:
    """The daily checks of the last 90 days, newest first."""
    logs = ctx.db.scalars(select(WebRiskLog).order_by(WebRiskLog.web_risk_log_id.desc()))
    return [LogRecord.model_validate(each) for each in logs]


@endpoint("POST", "/sites/{site_id}/web-risk", needs=Right.ADMIN, calls_out=True)
def check_site(ctx: Context, site: Site) -> Lookup:
    """Look the site's Production address up now. `threat_types` is empty if no list has it."""
    try:
        driver = operator_driver(ctx, ThreatLists, default=DEFAULT_DRIVER)
    except Unconfigured:
        message = "Web Risk has no key. Set SITEOPS_PROVIDER_WEB_RISK_API_KEY, or add a shared provider for it."
        raise BadRequest(message, code="missing_api_key") from None
    if ctx.settings.offline:
        raise Conflict("No address is looked up while SITEOPS_OFFLINE is set.", code="offline")
    if not (url := site.production.home_url):
        raise Conflict("The site has no address yet. Sync it first.", code="no_home_url")
    return look_up(driver, site.site_id, site.name, url)
