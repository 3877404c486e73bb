"""Adds the records that a host waits for, where we hold the zone and the caller reaches it."""

import structlog

from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.events import subscriber
from siteops_core.domains.publishing import publish_where_hosted
from siteops_core.hosting.hostnames import AwaitingRecords
from siteops_core.sdk import ProviderError

log = structlog.get_logger()


@subscriber
def add_awaited_records(ctx: Context, event: AwaitingRecords) -> None:
    """A failure must not hide the hostnames. Their records stay pending, and the next listing tries again."""
    try:
        warnings = publish_where_hosted(ctx, event.records).warnings
    except (Problem, ProviderError) as error:
        warnings = [str(error)]
    if warnings:
        log.warning("verification records were not added", hostname=event.hostname, reasons=warnings)
