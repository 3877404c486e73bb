"""For the conditions that look at environments."""

from typing import Any

from sqlalchemy import Row, Select, select

from siteops_core.organization.alerts.kinds import Finding
from siteops_core.sites.models import Environment, Site, SiteStatus


def looked_at(environment_id: int | None, *columns: Any) -> Select[*tuple[Any, ...]]:
    """One environment or all, of active sites, with what `found_at` needs."""
    named = select(Site.site_id, Site.name, Environment.environment_id, Environment.environment, *columns)
    active = named.select_from(Site).join(Environment).where(Site.status == SiteStatus.ACTIVE)
    return active.where(Environment.environment_id == environment_id) if environment_id else active


def found_at(row: Row[*tuple[Any, ...]], summary: str, *, key: object = "", **more: Any) -> Finding:
    place = {name: getattr(row, name) for name in ("name", "site_id", "environment_id", "environment")}
    return Finding(key=f"{row.environment_id} {key}", summary=summary, **place, **more)
