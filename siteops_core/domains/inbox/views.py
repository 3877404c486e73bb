from pyramid.request import Request

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.inputs import raw_body
from siteops_core.domains.inbox import certificates
from siteops_core.monitoring.uptime import email_checks
from siteops_core.providers.drivers import Misconfigured, Unconfigured, operator_driver
from siteops_core.sdk import Inbox


@endpoint("POST", "/missive", needs=Right.PUBLIC, takes_any_field=True, calls_out=True)
def receive_mail(ctx: Context, request: Request) -> Done:
    """The shared inbox's signed webhook. It acts on email health checks and on hosts' certificate renewals."""
    body = raw_body(request)
    try:
        inbox = operator_driver(ctx, Inbox)
    except (Unconfigured, Misconfigured):
        inbox = None
    if inbox is None or not inbox.is_signed(body, request.headers):
        raise Problem("The signature is wrong, or no inbox is set up.", code="invalid_signature", status=401)
    if mail := inbox.mail_in(body):
        if mail.subject.strip() == email_checks.SUBJECT:
            email_checks.note_arrival(ctx, mail.preview)
        elif mail.subject.strip() == certificates.SUBJECT:
            certificates.start_renewal(ctx, mail)
    return Done()
