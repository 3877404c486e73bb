"""Sending a check, seeing it arrive, and noticing when it does not."""

import re
import secrets
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from sqlalchemy import case, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.base.secrets import token_hash
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.monitoring.uptime.models import Delivery, EmailCheck
from siteops_core.monitoring.uptime.settings import EmailChecksSettings
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Alert, Urgency
from siteops_core.organization.alerts.raising import clear, take_news
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import SiteError
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.sites.models import PRODUCTION, Environment
from siteops_core.wordpress.php import Boot, ScriptFailed, run_php

SUBJECT = "Email Health Check"
PATIENCE_MINUTES = 60
SCRIPT = Path(__file__).parent / "remote" / "send.php"
_WORDS = re.compile(r"\s*([0-9]{1,15})(?:-[A-Za-z0-9_-]*)?\s+([0-9]{1,20})(?!\S)")
"""A mail plugin's footer may follow them."""


@site_command("email-health-check")
def start_checks(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Check that the site can send mail."""
    if not ctx.installation.configured(EmailChecksSettings).email_check_address:
        raise BadRequest("Set SITEOPS_EMAIL_CHECK_ADDRESS to the shared inbox's address.", code="not_configured")
    return start_job(ctx, send_check, None, targets)


@operation("email-health-check", lane=Lane.COMMAND, locks=["email-check"], repeatable=True)
def send_check(work: Work, _: None) -> None:
    environment, token = work.environment, str(10**14 + secrets.randbelow(9 * 10**14))
    if not (address := work.installation.configured(EmailChecksSettings).email_check_address):
        raise Failed("The worker has no SITEOPS_EMAIL_CHECK_ADDRESS.")
    # The row comes first, because the mail may arrive before the site has answered.
    with work.writing() as ctx:
        fresh = {"status": Delivery.PENDING, "error": "", "sent_at": now(), "received_at": None}
        ctx.db.merge(EmailCheck(environment_id=environment.environment_id, token_hash=token_hash(token), **fresh))
    text = f"{environment.site_id}-{re.sub('[^a-z0-9]', '-', environment.environment.lower())} {token}"
    try:
        run_php(work.connection, SCRIPT, {"to": address, "subject": SUBJECT, "text": text}, boot=Boot.FULL)
    except ScriptFailed as error:
        _note_failure(work, Delivery.FAILED, error)
        raise Failed(f"The site could not send mail. {error}", code="mail_failed") from None
    except SiteError as error:
        _note_failure(work, Delivery.UNKNOWN, error)
        raise
    work.say("The site has sent the mail. The check is pending until it arrives.")


@scheduled("email-health-check", send_check, None, changes_sites=False)
def check_periods(ctx: Context) -> Periods:
    """Have each site send a mail, to see whether it arrives."""
    settings = ctx.installation.configured(EmailChecksSettings)
    is_on = settings.email_check_address and settings.email_check_days
    return {settings.email_check_days * DAY: Environment.environment == PRODUCTION} if is_on else {}


def note_arrival(ctx: Context, preview: str) -> None:
    """A late mail counts too, until the next check is sent."""
    if words := _WORDS.match(preview):
        of_site = EmailCheck.environment_id.in_(select(Environment.environment_id).filter_by(site_id=int(words[1])))
        awaited = update(EmailCheck).where(of_site).filter_by(token_hash=token_hash(words[2]), received_at=None)
        arrived = awaited.values(status=Delivery.RECEIVED, error="", received_at=now())
        clear(ctx, "mail", ctx.db.scalars(arrived.returning(EmailCheck.environment_id)).all())


@condition("mail", "Mail does not arrive", Urgency.MEDIUM)
def failing_mail(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    """A new check, or one that could not be made, does not end it."""
    raised = select(Alert.summary).filter_by(kind="mail", cleared_at=None, environment_id=Environment.environment_id)
    has_failed = EmailCheck.status.in_([Delivery.FAILED, Delivery.MISSING])
    why = case((has_failed, EmailCheck.error), else_=raised.scalar_subquery()).label("why")
    wanted = looked_at(environment_id, why).join(EmailCheck).where(Environment.environment == PRODUCTION)
    return (found_at(row, row.why) for row in ctx.db.execute(wanted.where(why.is_not(None))))


@recurring("missing-email-checks", every=timedelta(minutes=15))
def report_missing_mail(installation: Installation) -> None:
    """Tell the operator of each Production whose mail has begun to fail its health check."""
    with installation.writing() as ctx:
        overdue = update(EmailCheck).where(EmailCheck.sent_at < now() - timedelta(minutes=PATIENCE_MINUTES))
        error = f"The site sent the mail, but it had not arrived after {PATIENCE_MINUTES} minutes."
        ctx.db.execute(overdue.filter_by(status=Delivery.PENDING).values(status=Delivery.MISSING, error=error))
        if lines := [f"{alert.label}: {alert.summary}" for alert, _ in take_news(ctx, failing_mail)]:
            alert_operator(ctx, Mail("The mail of some sites does not arrive", bullets=lines))


def _note_failure(work: Work, status: Delivery, error: SiteError) -> None:
    with work.writing() as ctx:
        own = update(EmailCheck).filter_by(environment_id=work.environment.environment_id, status=Delivery.PENDING)
        ctx.db.execute(own.values(status=status, error=str(error)))
