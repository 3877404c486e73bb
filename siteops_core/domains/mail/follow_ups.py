"""What setting up leaves for later: a second look at the records, or the rest of them after a rate limit."""

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred
from siteops_core.base.errors import Problem
from siteops_core.base.leases import Lease
from siteops_core.domains.access import reach_domain
from siteops_core.domains.failures import in_words
from siteops_core.domains.mail.claims import claim_of, mail_lock
from siteops_core.domains.mail.models import MailName, Purpose
from siteops_core.domains.mail.sending import set_up
from siteops_core.domains.models import Domain
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.models import User
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Forwarding, ProviderError, Sending


@deferred("mail-follow-up", MailName.follow_up_at, by=MailName.domain_id)
def follow_up_on_mail_names(lease: Lease, domain_id: int) -> None:
    with lease.installation.reading() as ctx:
        own = select(MailName.purpose).filter_by(domain_id=domain_id)
        due = ctx.db.scalars(own.where(MailName.follow_up_at <= now())).all()
    for purpose in due:
        with lease.installation.calling_out() as ctx:
            if domain := ctx.db.get(Domain, domain_id):
                try:
                    with mail_lock(ctx, domain):
                        _follow_up(ctx, domain, purpose)
                except (Problem, ProviderError) as error:
                    record(
                        ctx,
                        domain.subject(),
                        Action.FAILED,
                        f"The mail of {domain.name} is not ready. {in_words(error)}",
                    )


def _follow_up(ctx: Context, domain: Domain, purpose: Purpose) -> None:
    if (claim := claim_of(ctx, domain, purpose)) is None or claim.follow_up_at is None:
        return
    user = ctx.db.get(User, claim.resume_as) if claim.resume_as else None
    claim.follow_up_at = claim.resume_as = None
    if user is None:
        kind = Sending if purpose is Purpose.SENDING else Forwarding
        operator_driver(ctx, kind, slug=claim.provider).check_mail_domain(claim.name)
        return
    ctx.caller = user.as_caller
    set_up(ctx, reach_domain(ctx, Domain.domain_id == domain.domain_id), claim.name)
