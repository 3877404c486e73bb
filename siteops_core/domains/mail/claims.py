"""Taking and giving up a name at a mail vendor, whose account all customers share."""

from contextlib import AbstractContextManager

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.locks import domain_lock
from siteops_core.domains.mail.models import MailName, Purpose
from siteops_core.domains.models import Domain
from siteops_core.domains.ownership import require_confirmed
from siteops_core.sdk import MailDomain, VendorRefused
from siteops_core.sdk.mail import MailService

DEFAULT_PROVIDER = "mail_a"


def mail_lock(ctx: Context, domain: Domain) -> AbstractContextManager[None]:
    """Apart from the zone's lock, which is taken inside it."""
    return domain_lock(ctx, f"the mail of {domain.name}")


def claim_of(ctx: Context, domain: Domain, purpose: Purpose) -> MailName | None:
    return ctx.db.scalar(select(MailName).filter_by(domain_id=domain.domain_id, purpose=purpose))


def claim_name(
    ctx: Context, domain: Domain, purpose: Purpose, driver: MailService, name: str
) -> tuple[MailName, MailDomain]:
    """Register the name, or find it registered. The row comes first, so that a run that broke off can be repeated."""
    if (claim := claim_of(ctx, domain, purpose)) is None:
        require_confirmed(ctx, domain)
    remote = driver.mail_domain(name)
    own = select(MailName.name).join(Domain).where(MailName.provider == driver.slug, MailName.name == name)
    if remote and not ctx.caller.is_admin and not ctx.db.scalar(own.where(reachable_domains(ctx.caller)).limit(1)):
        raise Forbidden(f"The mail provider already has {name}. Only an administrator may adopt it.")
    if claim is None:
        ctx.db.add(claim := MailName(domain_id=domain.domain_id, purpose=purpose, provider=driver.slug, name=name))
    try:
        return claim, remote or driver.add_mail_domain(name)
    except VendorRefused:
        if not claim.remote_id:
            ctx.db.delete(claim)
        raise


def is_sole_use(ctx: Context, claim: MailName) -> bool:
    return ctx.db.scalars(select(MailName).filter_by(provider=claim.provider, name=claim.name)).all() == [claim]


def release_name(ctx: Context, claim: MailName, driver: MailService) -> None:
    """The vendor keeps a name that still serves another purpose."""
    if is_sole_use(ctx, claim):
        driver.remove_mail_domain(claim.name)
    ctx.db.delete(claim)
    ctx.db.flush()


def remote_domain(driver: MailService, name: str, code: str) -> MailDomain:
    if remote := driver.mail_domain(name):
        return remote
    raise NotFound(f"The mail provider no longer has {name}. Set it up again.", code=code)
