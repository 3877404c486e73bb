"""The report as a page, and its frozen copy, whose address is all that a reader needs."""

import re
import secrets

from pyramid.request import Request
from pyramid.response import Response
from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, NotFound
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.templates import render
from siteops_core.base.web.replies import html_page
from siteops_core.organization.accounts.models import Level, Membership
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.users.models import User
from siteops_core.security.site_audits.blocks import Section
from siteops_core.security.site_audits.models import AuditStatus, SiteAudit
from siteops_core.security.site_audits.reading import full_audit, reports_url
from siteops_core.security.site_audits.schemas import FullAudit, Published

BUILT_IN_SECTIONS = ("scan-results", "findings", "admin-accounts", "site-config", "timeline")


def report_html(ctx: Context, audit: SiteAudit) -> str:
    shown = full_audit(ctx, audit)
    return render("security/site_audits/report.html", audit=shown, sections=_in_order(shown), brand=configuration(ctx))


def report_page(html: str) -> Response:
    response = html_page(html)
    response.headers["Content-Security-Policy"] += "; base-uri 'none'; form-action 'none'"
    response.headers.update({"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"})
    return response


def publish(ctx: Context, audit: SiteAudit) -> Published:
    """Publishing again brings the copy up to date, at the same address."""
    if ctx.locked(audit).status is AuditStatus.REQUESTED:
        raise Conflict("Nobody has begun this audit, so there is no report to publish yet.", code="not_begun")
    is_new, audit.updated_at = audit.report_path is None, now()
    path = audit.report_path or f"{_slug(f'{audit.site.name[:60]} {audit.report_type}')}-{secrets.token_hex(16)}.html"
    audit.report_path, audit.published_html = path, report_html(ctx, audit)
    _record(ctx, audit, Action.SHARED, "Published")
    if is_new:
        _tell_owner(ctx, audit, reports_url(ctx) + path)
    return Published(report_path=path, report_url=reports_url(ctx) + path)


def with_staleness(ctx: Context, audit: SiteAudit) -> FullAudit:
    shown = full_audit(ctx, audit)
    shown.report_is_stale = audit.report_path is not None and audit.published_html != report_html(ctx, audit)
    return shown


def _tell_owner(ctx: Context, audit: SiteAudit, url: str) -> None:
    site = audit.site
    owning = select(User.email).join(Membership).where(Membership.level == Level.OWNER)
    owning = owning.where(Membership.account_id == (site.customer_id or site.account_id))
    said = ["Anyone with this link can read it, without signing in."]
    subject = f"The {audit.report_type.words} of {site.name} is published"
    for email in ctx.db.scalars(owning.where(User.user_id != ctx.caller.user_id)).all():
        send_mail(ctx, [email], Mail(subject, said, button=Button("Read the report", url)))


def unpublish(ctx: Context, audit: SiteAudit) -> None:
    if ctx.locked(audit).report_path is None:
        raise NotFound("The audit is not published.")
    audit.report_path = audit.published_html = None
    _record(ctx, audit, Action.UNSHARED, "Unpublished")


def serve_report(request: Request) -> Response:
    named = SiteAudit.report_path == request.matchdict["report_path"]
    with request.registry.installation.reading() as ctx:
        html = ctx.db.scalar(select(SiteAudit.published_html).where(named))
    if html is None:
        raise NotFound("There is no such report. It may have been unpublished.")
    return report_page(html)


def _record(ctx: Context, audit: SiteAudit, action: Action, verb: str) -> None:
    said = f"{verb} the {audit.report_type.words} of {audit.site.name}"
    record(ctx, audit.site.subject, action, said, site_audit_id=audit.site_audit_id)


def _in_order(audit: FullAudit) -> list[str | Section]:
    """Those that `section_order` leaves out follow the others, so that no order can hide a finding."""
    rank = {_slug(name): place for place, name in enumerate(audit.section_order)}
    sections: list[str | Section] = [*BUILT_IN_SECTIONS, *audit.sections]
    return sorted(sections, key=lambda each: rank.get(each if isinstance(each, str) else _slug(each.title), len(rank)))


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
