from collections.abc import Mapping
from typing import Any

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.domains.failures import failing_as
from siteops_core.domains.mail.models import MailName, Purpose
from siteops_core.domains.mail.senders import NOT_SET_UP, or_errors, sender
from siteops_core.domains.mail.sending_schemas import Pagination, SiteEvent, SiteEventQuery, SiteEvents, SiteSender
from siteops_core.domains.names import host_name
from siteops_core.domains.schemas import Errors
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import EventSearch
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import Site

EVENTS = ("accepted", "rejected", "delivered", "failed", "complained")


@endpoint("PUT", "/sites/{site_id}/mailgun", needs=Right.ADMIN)
def set_site_sender(ctx: Context, site: Site, body: SiteSender) -> Done:
    """Choose the sending domain whose mail events the site shows. A deploy to Production also sets it."""
    merge_details(ctx, site, {"mailgun": body.value or ""})
    record(ctx, site.subject, Action.UPDATED, f"Set the sending domain of {site.name}", value=body.value)
    return Done()


@endpoint("GET", "/sites/{site_id}/mailgun-events", needs=Right.SITES, calls_out=True, traits=Trait.LOOKS)
@or_errors
def list_site_mail(ctx: Context, site: Site, query: SiteEventQuery) -> SiteEvents | Errors:
    """What became of the mail of the site's sending domain, 300 events to a page."""
    name = _sending_name(site)
    driver = sender(ctx, ctx.db.scalar(select(MailName).filter_by(name=name, purpose=Purpose.SENDING).limit(1)))
    if not name:
        raise NotFound(f"{site.name} has no sending domain.", code=NOT_SET_UP)
    with failing_as("mailgun_api_error"):
        found = driver.events(name, EventSearch(events=EVENTS, limit=300, page=query.page))
    return SiteEvents(items=[_shown(each) for each in found.items], pagination=Pagination(next=found.next))


def _sending_name(site: Site) -> str:
    """Details can also be written as free text."""
    try:
        return host_name(str(site.details.get("mailgun") or ""))
    except ValueError:
        return ""


def _shown(event: Mapping[str, Any]) -> SiteEvent:
    message = event.get("message") or {}
    headers = message.get("headers") or {}
    return SiteEvent(
        timestamp=event.get("timestamp") or 0,
        event=event.get("event") or "",
        description=f"{headers.get('from') or ''} -> {event.get('recipient') or headers.get('to') or ''}",
        message=message,
    )
