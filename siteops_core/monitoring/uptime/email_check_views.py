from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Reply, TimeText
from siteops_core.base.web.endpoints import endpoint
from siteops_core.monitoring.uptime.models import Delivery, EmailCheck
from siteops_core.sites.models import Environment


class ShownEmailCheck(Reply):
    status: Delivery = Delivery.UNKNOWN
    error: str = ""
    sent_at: TimeText | None = None
    received_at: TimeText | None = None


@endpoint("GET", "/sites/{site_id}/{environment}/email-health-check", needs=Right.SITES)
def show_email_check(ctx: Context, environment: Environment) -> ShownEmailCheck:
    """What became of the mail that the command `email-health-check` last had the site send."""
    check = ctx.db.get(EmailCheck, environment.environment_id)
    return ShownEmailCheck.model_validate(check) if check else ShownEmailCheck()
