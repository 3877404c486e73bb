"""Whose a name is. A server answers from its nearest zone, so whoever holds a name overrides the domain above it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from email.utils import parseaddr
from urllib.parse import urlsplit

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Forbidden, Problem
from siteops_core.base.mail.transport import MailSettings
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.editing import zone_of
from siteops_core.domains.models import Domain
from siteops_core.domains.names import host_name, is_within, parents, registrable
from siteops_core.domains.proofs import proof_for, public_nameservers, require_proof
from siteops_core.domains.schemas import NewDomain
from siteops_core.domains.settings import DomainSettings
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Dns


def operators_hosts(ctx: Context) -> set[str]:
    written = [
        *ctx.installation.configured(DomainSettings).reserved_domains,
        *(urlsplit(url).hostname or "" for url in (ctx.settings.public_url, ctx.settings.internal_url)),
        parseaddr(ctx.installation.configured(MailSettings).mail_from)[1].rpartition("@")[2],
    ]
    with suppress(Problem):  # Without a working DNS provider there is no zone to override.
        written += operator_driver(ctx, Dns).own_nameservers()
    hosts = set()
    for each in written:
        with suppress(ValueError):
            hosts.add(host_name(each))
    return hosts


def refuse_reserved(name: str, hosts: Iterable[str]) -> None:
    if any(is_within(host, name) for host in hosts):
        raise Forbidden(f"{name} is a name of this service. Only an administrator may add it.", code="domain_reserved")


def domain_above(ctx: Context, name: str) -> Domain | None:
    above = ctx.db.scalars(select(Domain).where(Domain.name.in_(parents(name))))
    return max(above, key=lambda each: len(each.name), default=None)


def domains_within(ctx: Context, name: str) -> Sequence[Domain]:
    within = (Domain.name == name) | Domain.name.endswith(f".{name}", autoescape=True)
    return ctx.db.scalars(select(Domain).where(within).options(selectinload(Domain.links)).order_by(Domain.name)).all()


def clear_name(ctx: Context, sent: NewDomain, account_ids: Sequence[int]) -> list[Domain]:
    """Refuses a name that the accounts may not have. Returns the unconfirmed domains that have to make way for it."""
    name, above = sent.name, domain_above(ctx, sent.name)
    if not ctx.caller.is_admin:
        require_own_name(ctx, name, above)
    within = domains_within(ctx, name)
    foreign = [each for each in within if each.links and each.account_ids.isdisjoint(account_ids)]
    claims = [each for each in foreign if not each.is_confirmed]
    if any(each.name == name and each not in claims for each in within):
        raise Conflict(taken := f"{name} has already been added.", code="domain_exists", errors=[taken])
    settled = [each for each in foreign if each.is_confirmed and account_ids]
    if above and above.links and account_ids and above.account_ids.isdisjoint(account_ids):
        settled.append(above)
    if settled:
        _require_consent(ctx, sent, settled)
    if claims and not sent.take_over:
        raise _claimed(ctx, name, claims, account_ids)
    if claims and not ctx.caller.is_admin:
        require_proof(ctx, name, account_ids)
    return claims


def confirm(ctx: Context, domain: Domain) -> None:
    """With it, what its accounts have beneath it."""
    for each in domains_within(ctx, domain.name):
        if not each.is_confirmed and (each is domain or each.account_ids & domain.account_ids):
            each.is_confirmed = True
            record(ctx, each.subject(), Action.UPDATED, f"Confirmed the ownership of {each.name}")


def refuse_served_here(ctx: Context, name: str) -> None:
    """Whoever adds a name first writes its zone here, so a proof that such a zone serves shows nothing."""
    names = [name, *filter(registrable, parents(name))]
    ours = operators_hosts(ctx)
    for domain in ctx.db.scalars(select(Domain).where(Domain.name.in_(names), Domain.remote_id != "")).all():
        ours |= {host.lower().rstrip(".") for host in zone_of(ctx, domain).read().nameservers}
    ctx.call_out()
    for each in names:
        if ours & public_nameservers(ctx, each):
            said = f"{each} points at this service's nameservers already, so a record cannot show whose it is."
            raise Forbidden(f"{said} Ask an administrator to confirm it.", code="served_here")


def require_confirmed(ctx: Context, domain: Domain) -> None:
    if not domain.is_confirmed and not ctx.caller.is_admin:
        raise Forbidden(f"Confirm that {domain.name} is yours before you set up its mail.", code="domain_unconfirmed")


def require_own_name(ctx: Context, name: str, above: Domain | None) -> None:
    refuse_reserved(name, operators_hosts(ctx))
    if above and not _reaches(ctx, above):
        raise Forbidden(f"{name} lies under a domain to which you have no access.")
    if not above and (bought := registrable(name)) != name:
        advice = f"Add {bought} first." if bought else "Add a name beneath it."
        raise Forbidden(f"{name} is not a name that can be registered. {advice}", code="domain_not_registrable")


def _require_consent(ctx: Context, sent: NewDomain, others: Sequence[Domain]) -> None:
    if not all(_reaches(ctx, each) for each in others):
        raise Conflict(f"Another account has a name under {sent.name}. Ask an administrator.", code="domain_overlap")
    if not sent.allow_overlap:
        overlap = f"{sent.name} overlaps {', '.join(each.name for each in others)} of another account."
        effect = "Whoever has the longer name decides where its visitors and its mail go."
        raise Conflict(f"{overlap} {effect}", code="domain_overlap", extra={"can_allow_overlap": True})


def _claimed(ctx: Context, name: str, claims: Sequence[Domain], account_ids: Sequence[int]) -> Conflict:
    is_same, extra = any(each.name == name for each in claims), dict[str, object](can_take_over=True)
    which = name if is_same else f"a name under {name}"
    if ctx.caller.is_admin:
        which = ", ".join(each.name for each in claims)
    else:
        extra["proof"] = proof_for(ctx, name, account_ids[0]).model_dump()
        ctx.call_out()  # The signing key may be new, and a refusal commits nothing.
    message = f"Another account has added {which}, and has not shown that it is theirs."
    return Conflict(message, code="domain_exists" if is_same else "domain_overlap", errors=[message], extra=extra)


def _reaches(ctx: Context, domain: Domain) -> bool:
    reached = select(Domain.domain_id).filter_by(domain_id=domain.domain_id).where(reachable_domains(ctx.caller))
    return ctx.db.scalar(reached) is not None
