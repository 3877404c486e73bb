"""The versions of PHP, the database and WordPress that the fleet runs, and which get no more security fixes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from typing import Literal

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.schemas import Reply
from siteops_core.base.web.endpoints import endpoint
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.selector import Selector, conditions_of
from siteops_core.wordpress.versions import version_key

ENDS = {
    "PHP": {
        "5.6": "2018-12-31",
        "7.0": "2019-01-10",
        "7.1": "2019-12-01",
        "7.2": "2020-11-30",
        "7.3": "2021-12-06",
        "7.4": "2022-11-28",
        "8.0": "2023-11-26",
        "8.1": "2025-12-31",
        "8.2": "2026-12-31",
        "8.3": "2027-12-31",
        "8.4": "2028-12-31",
        "8.5": "2029-12-31",
    },
    "MySQL": {
        "5.5": "2018-12-31",
        "5.6": "2021-02-28",
        "5.7": "2023-10-31",
        "8.0": "2026-04-30",
        "8.1": "2023-10-25",
        "8.2": "2024-01-16",
        "8.3": "2024-04-30",
        "8.4": "2032-04-30",
        "9.0": "2024-10-15",
        "9.1": "2025-01-21",
        "9.2": "2025-04-15",
        "9.3": "2025-07-22",
        "9.4": "2025-10-21",
        "9.5": "2026-01-20",
    },
    "MariaDB": {
        "10.2": "2022-05-23",
        "10.3": "2023-05-25",
        "10.4": "2024-06-18",
        "10.5": "2025-06-24",
        "10.6": "2026-07-06",
        "10.7": "2023-02-09",
        "10.8": "2023-05-20",
        "10.9": "2023-08-22",
        "10.10": "2023-11-17",
        "10.11": "2028-02-16",
        "11.0": "2024-06-06",
        "11.1": "2024-08-21",
        "11.2": "2024-11-21",
        "11.3": "2024-05-29",
        "11.4": "2029-05-29",
        "11.5": "2024-11-21",
        "11.6": "2025-02-13",
        "11.7": "2025-05-12",
        "11.8": "2028-06-04",
        "12.0": "2025-11-07",
    },
    "WordPress": {"4.0": "2022-12-01", **{f"4.{minor}": "2025-07-31" for minor in range(1, 7)}},
}
"""The last day of each maker's security fixes. A series older than the first of its list had ended by then too."""
NEWEST_WORDPRESS = "7.0"
"""Until a site runs a newer one."""


class VersionInUse(Reply):
    product: str
    version: str
    """The series, such as 8.2. It is empty for the environments where it has not been read."""
    support: Literal["ended", "ending", "supported", "outdated", "unknown"]
    """`ending` is within half a year. `outdated` is a WordPress behind the newest, which sets no end date."""
    end_of_life: date | None
    environment_ids: list[int]


class FleetVersions(Reply):
    php: list[VersionInUse]
    database: list[VersionInUse]
    wordpress: list[VersionInUse]


@endpoint("GET", "/fleet-versions", needs=Right.SITES)
def list_fleet_versions(ctx: Context, query: Selector) -> FleetVersions:
    """The versions of PHP, the database and WordPress on the caller's sites, oldest first, with their end of life."""
    columns = Environment.environment_id, Environment.php_version, Environment.database_version, Environment.core
    wanted = select(*columns).join(Site).where(reachable(ctx.caller), *conditions_of(ctx, query))
    rows = ctx.db.execute(wanted.order_by(Environment.environment_id)).all()
    return FleetVersions(
        php=_in_use(((row[0], row.php_version) for row in rows), lambda _: "PHP"),
        database=_in_use(((row[0], row.database_version) for row in rows), lambda text: text.partition(" ")[0]),
        wordpress=_in_use(((row[0], row.core) for row in rows), lambda _: "WordPress"),
    )


def _in_use(rows: Iterable[tuple[int, str]], product_of: Callable[[str], str]) -> list[VersionInUse]:
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for environment_id, text in rows:
        series = re.search(r"\d+\.\d+", text)
        groups[product_of(text), series[0] if series else ""].append(environment_id)
    keys = sorted(groups, key=lambda key: (not key[1], key[0], version_key(key[1])))
    newest = max((series for _, series in keys), key=version_key, default="")
    newest = max(newest, NEWEST_WORDPRESS, key=version_key)
    return [_judged(*key, groups[key], is_newest=key[1] == newest) for key in keys]


def _judged(product: str, series: str, ids: list[int], *, is_newest: bool) -> VersionInUse:
    ends = ENDS.get(product, {})
    end = date.fromisoformat(ends[series]) if series in ends else None
    found = VersionInUse(product=product, version=series, support="unknown", end_of_life=end, environment_ids=ids)
    if end:
        days = (end - now().date()).days
        found.support = "ended" if days < 0 else "ending" if days < 183 else "supported"
    elif series and ends and version_key(series) < version_key(next(iter(ends))):
        found.support = "ended"
    elif series and product == "WordPress":
        found.support = "supported" if is_newest else "outdated"
    return found
