import re

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid, NotFound, Problem
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.results import result_of
from siteops_core.security.checksums.diffs import compare_plugin
from siteops_core.security.checksums.schemas import CoreFailure, DiffRequest, PluginDiff, PluginFailures, StatusQuery
from siteops_core.security.checksums.verdicts import core_failures, plugin_failures
from siteops_core.sites.access import reach_site
from siteops_core.sites.models import PRODUCTION
from siteops_core.wordpress.inventory.verification import Status


@endpoint("GET", "/checksum-failures", needs=Right.STAFF)
def list_core_failures(ctx: Context, query: StatusQuery) -> list[CoreFailure]:
    """The environments whose core has modified or extra files. One stays listed until a check clears it."""
    return core_failures(ctx, Status(query.status))


@endpoint("GET", "/plugin-checksum-failures", needs=Right.STAFF)
def list_plugin_failures(ctx: Context, query: StatusQuery) -> PluginFailures:
    """The environments and the plugins that have modified or added files, those with the most files first."""
    return plugin_failures(ctx, Status(query.status))


@endpoint("POST", "/plugin-diff-preview", needs=Right.STAFF, logged=False, calls_out=True)
def preview_plugin_diff(ctx: Context, body: DiffRequest) -> PluginDiff:
    """How an installed plugin differs from the directory's build of its version."""
    if not (body.site_slug and body.plugin_slug):
        raise BadRequest("Send site_slug and plugin_slug.", code="missing_params")
    for name in ("site_slug", "plugin_slug"):
        if not re.fullmatch(r"(?!\.+$)[A-Za-z0-9._-]+", getattr(body, name)):
            raise Invalid(
                name, "must be a slug of letters, digits, dots, hyphens and underscores", code="invalid_params"
            )
    environment = reach_site(ctx, body.site_slug).environment(body.environment or PRODUCTION)
    if environment is None:
        raise NotFound(f"The site has no environment named {body.environment}.")
    try:
        found = result_of(
            ctx, compare_plugin, body.plugin_slug, environment, statuses={"unreachable": 502, "not_installed": 404}
        )
    except Problem as failure:
        failure.code = "cli_unreachable" if failure.code == "unreachable" else failure.code
        raise
    return PluginDiff(site_slug=body.site_slug, plugin_slug=body.plugin_slug, version=found.version, diff=found.diff)
