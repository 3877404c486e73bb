"""Ingest commands that only pass on a piece of news."""

import html
import re
from typing import Annotated

import nh3
from pydantic import Field

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.patterns import matching, split_at
from siteops_core.base.schemas import Count, Email, Id, Input
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.ingest.commands import Answer, Data, ingest_command
from siteops_core.sites.models import Site
from siteops_core.wordpress.inventory.schemas import SiteText

Recipients = Annotated[list[Email], Field(max_length=50), split_at(r",;\s")]


class UptimeNotice(Data):
    email: Recipients = []
    subject: Annotated[SiteText, Field(min_length=1)]
    content: Annotated[str, Field(max_length=2_000_000)]


class BackupDownload(Data):
    email: Annotated[Recipients, Field(min_length=1)]
    environment: SiteText = ""
    file_count: Count = 0
    timestamp: SiteText = ""
    download_url: Annotated[
        str, Field(max_length=8000), matching(r'^https?://[^\s<>"]+$', "must be an http or https URL")
    ]


class Deploy(Input):
    email: Recipients = []


class Copy(Deploy):
    site_source_id: Id
    site_destination_id: Id


@ingest_command("monitor-notify")
def pass_on_uptime_notice(ctx: Context, data: UptimeNotice, top: Deploy) -> Answer:
    safe = nh3.clean(data.content)
    lines = re.sub(r"<br>|</(p|div|li|tr|h[1-6])>", "\n", safe).replace("</td>", " ")
    mail = Mail(data.subject, [html.unescape(nh3.clean(lines, tags=set())).strip()], html=safe)
    if recipients := data.email or top.email:
        send_mail(ctx, recipients, mail)
    else:
        alert_operator(ctx, mail)
    return Answer(response="Sent the uptime alert.")


@ingest_command("backup-download-notify")
def announce_backup_download(ctx: Context, site: Site, data: BackupDownload) -> Answer:
    facts = {"Environment": data.environment, "Backup of": data.timestamp, "Files": f"{data.file_count:,}"}
    download = Button("Download", data.download_url)
    send_mail(ctx, data.email, Mail(f"Your backup of {site.name} is ready", facts=facts, button=download))
    return Answer(response="Sent the download link.")


@ingest_command("copy")
def announce_copy(ctx: Context, top: Copy) -> Answer:
    source, target = ctx.db.get(Site, top.site_source_id), ctx.db.get(Site, top.site_destination_id)
    if not (source and target):
        raise Invalid("site_destination_id" if source else "site_source_id", "there is no such site")
    return _completed(ctx, top, f"Copied {source.name} to {target.name}", target, "Production")


@ingest_command("production-to-staging")
def announce_deploy_to_staging(ctx: Context, site: Site, top: Deploy) -> Answer:
    return _completed(ctx, top, f"Deployed {site.name} to staging", site, "Staging")


@ingest_command("staging-to-production")
def announce_deploy_to_production(ctx: Context, site: Site, top: Deploy) -> Answer:
    return _completed(ctx, top, f"Deployed {site.name} to production", site, "Production")


def _completed(ctx: Context, deploy: Deploy, news: str, site: Site, environment_name: str) -> Answer:
    environment = site.environment(environment_name)
    visit = Button("Open the site", environment.home_url) if environment and environment.home_url else None
    send_mail(ctx, deploy.email, Mail(news, [f"{news}."], button=visit))
    return Answer(response=f"{news}.")
