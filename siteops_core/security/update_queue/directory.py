"""The newest versions in the directories of wordpress.org."""

import re
from collections.abc import Collection

from siteops_core.base.installation import Installation
from siteops_core.sdk import ProviderError
from siteops_core.updates.schemas import VERSION
from siteops_core.wordpress.directory.client import Product, directory_of


def latest_versions(installation: Installation, products: Collection[Product]) -> tuple[dict[Product, str], str]:
    """With the reason, if not all could be asked for. One that the directory lacks, or has closed, is left out."""
    if installation.settings.offline:
        return {}, "wordpress.org is not asked while SITEOPS_OFFLINE is set."
    latest: dict[Product, str] = {}
    try:
        for product, entry in directory_of(installation).entries(products):
            version = entry.get("version") if isinstance(entry, dict) and "error" not in entry else None
            if re.fullmatch(VERSION, str(version or "")):
                latest[product] = str(version)
    except ProviderError as error:
        return latest, str(error)
    return latest, ""
