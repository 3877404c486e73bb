"""Alerts about what a scan has found, in a site's files or on its pages."""

from typing import Annotated

from pydantic import Field

from siteops_core.base.context import Context
from siteops_core.base.mail import Mail
from siteops_core.base.schemas import Count, FromJsonText, Input, blank_is
from siteops_core.organization.users.operator import alert_operator
from siteops_core.security.notices.facts import at_most_a_page
from siteops_core.sites.ingest.commands import Answer, Data, ingest_command
from siteops_core.sites.models import Site
from siteops_core.wordpress.inventory.schemas import SiteText


class MalwareFinding(Input):
    filename: SiteText = ""
    signature_id: SiteText = ""
    signature_name: SiteText = ""
    signature_description: SiteText = ""
    matched_text: SiteText = ""
    line: Annotated[Count, blank_is(0)] = 0
    """Where the match starts. 0 if that is not known."""
    hash: SiteText = ""
    """The SHA-256 of what was judged."""

    def __str__(self) -> str:
        return _joined(self.filename, self.signature_name, self.signature_description, self.matched_text)


class Injection(Input):
    page: SiteText = ""
    tag: SiteText = ""
    severity: SiteText = ""
    label: SiteText = ""
    src: SiteText = ""
    sig_name: SiteText = ""

    def __str__(self) -> str:
        return _joined(self.page, self.severity, self.label, self.tag, self.src, self.sig_name)


class Scan(Data):
    site_name: SiteText = ""
    environment: SiteText = ""
    home_url: SiteText = ""


class MalwareScan(Scan):
    findings: Annotated[list[MalwareFinding], Field(min_length=1), FromJsonText]


class CaptureScan(Scan):
    findings: Annotated[list[Injection], Field(min_length=1), FromJsonText]


@ingest_command("malware-alert")
def alert_of_malware(ctx: Context, site: Site | None, data: MalwareScan) -> Answer:
    alert_operator(ctx, _mail("Malware found", "These files match malware signatures.", site, data))
    return Answer(response="Sent the malware alert.")


@ingest_command("capture-alert")
def alert_of_injection(ctx: Context, site: Site | None, data: CaptureScan) -> Answer:
    alert_operator(ctx, _mail("Injected code found", "These pages load something suspicious.", site, data))
    return Answer(response="Sent the capture alert.")


def _mail(headline: str, said: str, site: Site | None, scan: MalwareScan | CaptureScan) -> Mail:
    name = scan.site_name or (site.name if site else scan.home_url) or "an unnamed site"
    facts = {"Site": name, "Environment": scan.environment, "Address": scan.home_url}
    findings = at_most_a_page([str(each) for each in scan.findings])
    return Mail(f"{headline}: {name}", [said], {label: value for label, value in facts.items() if value}, findings)


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
