"""The newest versions in the directories of wordpress.org."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.sdk import ProviderError
from siteops_core.updates.models import Neglect
from siteops_core.updates.schemas import VERSION
from siteops_core.wordpress.directory.client import Product, directory_of

ABANDONED_AFTER = timedelta(days=730)


@dataclass
class Listings:
    latest: dict[Product, str] = field(default_factory=dict)
    """One that the directory lacks, or has closed, is left out."""
    neglect: dict[Product, Neglect | None] = field(default_factory=dict)
    """For each that it answered about."""
    error: str = ""
    """Why not all could be asked for."""


def listings_of(installation: Installation, products: Collection[Product]) -> Listings:
    if installation.settings.offline:
        return Listings(error="wordpress.org is not asked while SITEOPS_OFFLINE is set.")
    found = Listings()
    try:
        for product, entry in directory_of(installation).entries(products):
            facts = entry if isinstance(entry, dict) else {}
            found.neglect[product] = _neglect(facts)
            if "error" not in facts and re.fullmatch(VERSION, version := str(facts.get("version") or "")):
                found.latest[product] = version
    except ProviderError as error:
        found.error = str(error)
    return found


def _neglect(facts: dict[str, Any]) -> Neglect | None:
    if facts.get("error") == "closed" or facts.get("closed") is True:
        return Neglect.CLOSED
    day = re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", str(facts.get("last_updated")))
    return Neglect.ABANDONED if day and day[0] < (now() - ABANDONED_AFTER).date().isoformat() else None
