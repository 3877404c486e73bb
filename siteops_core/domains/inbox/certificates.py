"""A host mails that it needs a TXT record to renew a certificate.

Anyone can write such a mail, so it only says where to look. What is written is what the host's API asks for, and only
for a site whose customer has the domain.
"""

import re
from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import delete, func, select, true

from siteops_core.base.caller import SYSTEM
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Problem
from siteops_core.base.mail import Mail
from siteops_core.base.secrets import token_hash
from siteops_core.domains.editing import editing, zone_of
from siteops_core.domains.inbox.models import HandledMail
from siteops_core.domains.models import Domain
from siteops_core.domains.names import host_name, is_within
from siteops_core.domains.publishing import Published, hosting_domain, publish
from siteops_core.hosting.connections import host_of, remote_id
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.drivers import operator_driver
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Hosting, Inbox, IncomingMail, ProviderError, VerificationRecord
from siteops_core.sites.models import Site, SiteStatus

SUBJECT = "Action is required to renew your SSL certificate"
CERTIFICATE_PROOF = "ca"
"""How the value for a certificate starts. A host also waits for proofs of ownership, which no mail may set off."""
REMEMBERED_FOR = timedelta(days=1)
_NAME = re.compile(r"TXT record for\W{1,5}(?:_[\w-]+\.)?([\w.-]+)")


def start_renewal(ctx: Context, mail: IncomingMail) -> None:
    """As a job, because the inbox waits only 15 seconds."""
    ctx.db.execute(delete(HandledMail).where(HandledMail.handled_at < now() - REMEMBERED_FOR))
    first = upsert(ctx.db, HandledMail).values(id_hash=token_hash(mail.id), handled_at=now()).on_conflict_do_nothing()
    if mail.id and ctx.db.scalar(first.returning(HandledMail.id_hash)):
        ctx.caller = SYSTEM
        start_job(ctx, renew_certificate, mail, [None])


@operation("renew-certificate", repeatable=True)
def renew_certificate(work: Work, mail: IncomingMail) -> None:
    with work.installation.calling_out() as ctx:
        inbox, outcome = operator_driver(ctx, Inbox), Published()
        try:
            _add_records(ctx, inbox.text_of(mail.id), outcome)
        except (Problem, ProviderError, ValueError) as error:
            outcome.warnings.append(str(error))
        lines = [*(f"{each} is in the zone." for each in outcome.present), *outcome.warnings]
        title = "A certificate's renewal needs you" if outcome.warnings else "A certificate can now be renewed"
        work.say("\n".join(lines))
        try:
            if mail.conversation_id:
                inbox.add_note(mail.conversation_id, title, "\n\n".join(lines))
        except ProviderError as error:
            alert_operator(ctx, Mail(title, [*lines, f"The inbox did not take this as a note. {error}"]))


def _add_records(ctx: Context, text: str, outcome: Published) -> None:
    if not (found := _NAME.search(text)):
        raise ValueError("The mail names no host after 'TXT record for', so nothing was changed.")
    name = host_name(found[1])
    if (domain := hosting_domain(ctx, name, true())) is None:
        raise ValueError(f"The zone of {name} is not hosted here. Add the record from the host's panel where it is.")
    failures = []
    for site in _sites_of(ctx, domain):
        try:
            records = list(_awaited(ctx, site, name))
        except (Problem, ProviderError) as error:
            failures.append(f"The host of {site.name} could not be asked. {error}")
            continue
        if records:
            with editing(ctx, zone_of(ctx, domain)) as editor:
                publish(editor, records, outcome)
            return
    nothing = f"No site of the accounts of {domain.name} waits for a certificate for {name}, so nothing was changed."
    outcome.warnings += failures or [nothing]


def _sites_of(ctx: Context, domain: Domain) -> list[Site]:
    """The likeliest comes first, since each costs calls to its host."""
    hosts = [each.slug for each in ctx.installation.part(Registry).of_kind(Hosting) if each.can("hostnames")]
    owned = func.coalesce(Site.customer_id, Site.account_id).in_([link.account_id for link in domain.links])
    sites = select(Site).where(owned, Site.status == SiteStatus.ACTIVE, Site.provider.in_(hosts))
    return sorted(ctx.db.scalars(sites), key=lambda site: not is_within(site.name, domain.name))


def _awaited(ctx: Context, site: Site, name: str) -> Iterator[VerificationRecord]:
    driver = host_of(ctx, site, "environments", "hostnames").driver
    for environment in driver.environments(remote_id(site)):
        for hostname in driver.hostnames(environment):
            for each in hostname.pending:
                is_for_name = name in (hostname.name, each.name) and is_within(each.name, name)
                if is_for_name and each.type == "TXT" and each.value.startswith(CERTIFICATE_PROOF):
                    yield each
