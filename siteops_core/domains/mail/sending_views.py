from functools import partial
from typing import cast, get_args

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.domains.access import REFUSAL
from siteops_core.domains.failures import failing_as
from siteops_core.domains.mail import deploying, sending
from siteops_core.domains.mail.claims import claim_of, mail_lock, remote_domain
from siteops_core.domains.mail.models import Purpose
from siteops_core.domains.mail.records import missing_records
from siteops_core.domains.mail.schemas import DomainAtVendor, EventPage, EventQuery
from siteops_core.domains.mail.senders import NOT_SET_UP, or_errors, sending_of
from siteops_core.domains.mail.sending_schemas import (
    Deployed,
    Deployment,
    Sender,
    SendingChanged,
    Setup,
    Suppressed,
    Suppressions,
    Usage,
    UsageQuery,
)
from siteops_core.domains.mail.usage import usage_of
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import Errors, Message
from siteops_core.domains.showing import whole_domain
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import SuppressionList

PATH = "/domain/{domain_id}/mailgun"
FAILURE = "mailgun_api_error"
route = partial(endpoint, needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)


@route("GET", PATH, refusal="permission_denied")
@or_errors
def show_sending(ctx: Context, domain: Domain) -> Sender | Errors:
    """The sending name, which of its records the provider has seen, and the sites that send through it."""
    claim, driver = sending_of(ctx, domain)
    with failing_as(FAILURE):
        remote = remote_domain(driver, claim.name, NOT_SET_UP)
    shown = DomainAtVendor.of(remote, relative_to=domain.name)
    return Sender(**dict(shown), sites=deploying.deployed_sites(ctx, domain), warnings=missing_records(ctx, remote))


@route("POST", PATH + "/setup")
@or_errors
def set_up_sending(ctx: Context, domain: Domain, body: Setup) -> SendingChanged | Errors:
    """Register a sending name, and add its records beside those of the zone. After a failure, send it again."""
    with failing_as(sending.FAILURE, 400), mail_lock(ctx, domain):
        warnings = sending.set_up(ctx, domain, body.domain)
    message = " ".join([f"{body.domain} is set up.", *(f"{each.rstrip('.')}." for each in warnings)])
    return SendingChanged(message=message, domain=whole_domain(ctx, domain), warnings=warnings)


@route("DELETE", PATH)
@or_errors
def remove_sending(ctx: Context, domain: Domain) -> SendingChanged | Message | Errors:
    """Remove the sending name, its DKIM and MX records, and its login from the sites that have it."""
    with failing_as(FAILURE), mail_lock(ctx, domain):
        if not claim_of(ctx, domain, Purpose.SENDING):
            return Message(message=f"{domain.name} has no sending domain.")
        sending.turn_off(ctx, domain)
    return SendingChanged(message=f"{domain.name} has no sending domain any more.", domain=whole_domain(ctx, domain))


@route("POST", PATH + "/verify")
@or_errors
def verify_sending(ctx: Context, domain: Domain) -> DomainAtVendor | Errors:
    """Have the provider look at the records again."""
    claim, driver = sending_of(ctx, domain, missing="mailgun_zone_missing")
    with failing_as(FAILURE):
        return DomainAtVendor.of(driver.check_mail_domain(claim.name))


@route("POST", PATH + "/deploy")
@or_errors
def deploy_sending(ctx: Context, domain: Domain, body: Deployment) -> Deployed | Errors:
    """Make a site send its mail through the sending name."""
    with failing_as(deploying.FAILURE, 400):
        return Deployed(output=deploying.deploy(ctx, domain, body))


@route("GET", PATH + "/events", traits=Trait.LOOKS)
@or_errors
def list_sent_mail(ctx: Context, domain: Domain, query: EventQuery) -> EventPage | Errors:
    """What became of the mail that was sent, newest first."""
    claim, driver = sending_of(ctx, domain)
    with failing_as(FAILURE):
        return EventPage.of(driver.events(claim.name, query.search()))


@route("GET", PATH + "/usage", traits=Trait.LOOKS)
@or_errors
def show_sending_usage(ctx: Context, domain: Domain, query: UsageQuery) -> Usage | Errors:
    """Counts of mail by day, month or year. They are up to ten minutes old."""
    claim, driver = sending_of(ctx, domain)
    with failing_as("mailgun_usage_error", 502):
        return usage_of(driver, claim, query.period)


@route("GET", PATH + "/suppressions/{type}", traits=Trait.LOOKS)
@or_errors
def list_suppressions(ctx: Context, domain: Domain, type: str) -> Suppressions | Errors:
    """Up to 1,000 addresses that get no more mail: `bounces`, `complaints` or `unsubscribes`."""
    listed_in = _list_named(type)
    claim, driver = sending_of(ctx, domain)
    with failing_as(FAILURE):
        return Suppressions(items=[dict(each) for each in driver.suppressions(claim.name, listed_in)])


@route("DELETE", PATH + "/suppressions/{type}")
@or_errors
def lift_suppression(ctx: Context, domain: Domain, type: str, body: Suppressed) -> Message | Errors:
    """Let an address get mail again."""
    listed_in = _list_named(type)
    if "@" not in body.address:
        raise Invalid("address", "must be an email address")
    claim, driver = sending_of(ctx, domain)
    with failing_as(FAILURE):
        driver.lift_suppression(claim.name, listed_in, body.address)
    said = f"Took {body.address} off the {listed_in} of {claim.name}"
    record(ctx, domain.subject(), Action.UPDATED, said)
    return Message(message=f"{said}.")


def _list_named(name: str) -> SuppressionList:
    if name not in get_args(SuppressionList):
        raise Invalid("type", "must be bounces, complaints or unsubscribes", code="invalid_type")
    return cast(SuppressionList, name)
