"""Where a sign-in comes from, by the databases that the operator may supply."""

import ipaddress
from pathlib import Path
from typing import Any

import maxminddb
import structlog

from siteops_core.base.checks import Unwell, check
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.installation import Installation
from siteops_core.base.schemas import Reply
from siteops_core.base.settings import CommaList, SettingsGroup
from siteops_core.organization.sign_in.models import TrustedLocation

log = structlog.get_logger()
UNREADABLE = (OSError, ValueError, maxminddb.InvalidDatabaseError)


class SignInSettings(SettingsGroup):
    """Signing in"""

    location_databases: CommaList = []
    """GeoIP files in MaxMind format, such as City and ASN. With them, a sign-in from a new place needs confirming."""


class Location(Reply):
    country: str = ""
    country_name: str = ""
    region: str = ""
    asn: int | None = None
    asn_org: str = ""
    is_local: bool = False

    @property
    def key(self) -> str:
        """Empty when nothing is known."""
        return f"{self.country} {self.region} {self.asn or ''}".strip()

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.region, self.country_name or self.country, self.asn_org)))


def locate(ctx: Context) -> Location:
    address = ipaddress.ip_address(ctx.address or "::")
    if not (getattr(address, "ipv4_mapped", None) or address).is_global:
        return Location(is_local=True)
    found: dict[str, Any] = {}
    for path in ctx.installation.configured(SignInSettings).location_databases:
        try:
            with maxminddb.open_database(Path(path).expanduser()) as database:
                found |= entry if isinstance(entry := database.get(address), dict) else {}
        except UNREADABLE as error:
            log.warning("a location could not be looked up", database=path, error=str(error))
            return Location()
    return Location(
        country=_at(found, "country", "iso_code") or "",
        country_name=_at(found, "country", "names", "en") or "",
        region=_at(found, "subdivisions", 0, "names", "en") or "",
        asn=_at(found, "autonomous_system_number") or _at(found, "traits", "autonomous_system_number"),
        asn_org=_at(found, "autonomous_system_organization") or "",
    )


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def is_trusted(ctx: Context, user_id: int, location: Location) -> bool:
    return not location.key or ctx.db.get(TrustedLocation, (user_id, location.key)) is not None


def trust(ctx: Context, user_id: int, key: str) -> None:
    if key:
        ctx.db.execute(upsert(ctx.db, TrustedLocation).values(user_id=user_id, location=key).on_conflict_do_nothing())


@check("locations")
def check_location_databases(installation: Installation) -> str:
    paths = installation.configured(SignInSettings).location_databases
    for path in paths:
        try:
            maxminddb.open_database(Path(path).expanduser()).close()
        except UNREADABLE as error:
            raise Unwell(f"{path} cannot be read ({error}). Check SITEOPS_LOCATION_DATABASES.") from None
    return "new ones are confirmed by mail." if paths else "not checked. Set SITEOPS_LOCATION_DATABASES to have them."
