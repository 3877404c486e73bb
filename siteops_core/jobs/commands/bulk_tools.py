"""The tools of `POST /sites/bulk-tools`. Each is a named command whose inputs go by other names."""

import re
from collections.abc import Mapping
from typing import Any

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.jobs.commands.named import SiteCommand, command_named

TOOLS = (
    "activate",
    "apply-https",
    "backup",
    "deactivate",
    "deploy-defaults",
    "launch",
    "scan-errors",
    "snapshot",
    "sync-data",
)
RENAMED = {"business_name": "name", "business_link": "link"}


def command_for_tool(ctx: Context, tool: str, params: Mapping[str, Any]) -> tuple[SiteCommand, dict[str, Any]]:
    offered = [name for name in TOOLS if ctx.installation.declared.find(SiteCommand, name)]
    if tool not in offered:
        raise Invalid("tool", f"must be one of {', '.join(offered)}", code="invalid_tool")
    fields = {RENAMED.get(name, name): value for name, value in params.items()}
    if tool == "launch":
        fields["value"] = _domain(fields.pop("domain", None))
    if tool == "apply-https" and str(fields.pop("www", None)).lower() in ("true", "1"):
        tool = "apply-https-with-www"
    return command_named(ctx, tool), fields


def _domain(given: object) -> str:
    domain = re.sub(r"(?i)^https?://", "", given.strip()).rstrip("/") if isinstance(given, str) else ""
    if not re.fullmatch(r"\w[\w-]{0,62}(\.\w[\w-]{0,62})+(:[0-9]{1,5})?", domain):
        raise Invalid("params.domain", "must be a domain such as example.com", code="invalid_domain")
    return domain
