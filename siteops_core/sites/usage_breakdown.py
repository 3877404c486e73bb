"""Usage as it is shown: site by site, and against the plan's limits."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from siteops_core.organization.accounts.overview import UsageBreakdown
from siteops_core.organization.configuration.schemas import Limits
from siteops_core.sites.usage import Usage

GIB = 1024**3


def breakdown(usage: Usage, plan: Mapping[str, Any]) -> UsageBreakdown:
    try:
        limits = Limits.model_validate(plan.get("limits") or {})
    except ValidationError:
        limits = Limits()
    gibibytes = usage.storage / GIB
    total = [
        _against(f"{gibibytes:,.1f} GB of storage", gibibytes, float(limits.storage)),
        _against(f"{usage.visits:,} visits", usage.visits, float(limits.visits)),
    ]
    return UsageBreakdown(sites=usage.hosted, maintenance_sites=usage.managed, total=total)


def _against(said: str, used: float, limit: float) -> str:
    return f"{said}, {used / limit:.0%} of the plan" if limit else said
