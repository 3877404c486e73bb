"""The newest versions in the directories of wordpress.org."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any

from siteops_core.base.installation import Installation
from siteops_core.sdk import HttpClient, ProviderError, VendorUnavailable
from siteops_core.updates.schemas import VERSION
from siteops_core.wordpress.inventory.operations import DirectorySettings
from siteops_core.wordpress.inventory.terms import BuildType

Product = tuple[BuildType, str]
SLUGS_PER_CALL = 100


def latest_versions(installation: Installation, products: Collection[Product]) -> tuple[dict[Product, str], str]:
    """With the reason, if not all could be asked for. One that the directory lacks, or has closed, is left out."""
    if installation.settings.offline:
        return {}, "wordpress.org is not asked while SITEOPS_OFFLINE is set."
    latest: dict[Product, str] = {}
    url = installation.configured(DirectorySettings).wordpress_api_url
    with closing(HttpClient("wordpress.org", url, timeout=30)) as http:
        try:
            for product, entry in _entries(http, sorted(products)):
                version = entry.get("version") if isinstance(entry, dict) and "error" not in entry else None
                if re.fullmatch(VERSION, str(version or "")):
                    latest[product] = str(version)
        except ProviderError as error:
            return latest, str(error)
    return latest, ""


def _entries(http: HttpClient, products: list[Product]) -> Iterator[tuple[Product, Any]]:
    listable = [(kind, slug) for kind, slug in products if re.fullmatch(r"[a-z0-9_-]+", slug)]
    plugins = [slug for kind, slug in listable if kind is BuildType.PLUGIN]
    for start in range(0, len(plugins), SLUGS_PER_CALL):
        slugs = plugins[start : start + SLUGS_PER_CALL]
        found = _ask(http, BuildType.PLUGIN, {"request[slugs]": ",".join(slugs)})
        yield from (((BuildType.PLUGIN, slug), found.get(slug)) for slug in slugs)
    for kind, slug in listable:
        if kind is BuildType.THEME:
            yield (kind, slug), _ask(http, kind, {"request[slug]": slug})


def _ask(http: HttpClient, kind: BuildType, which: dict[str, str]) -> dict[str, Any]:
    params = {"action": f"{kind}_information", "request[fields][sections]": "0", **which}
    found = http.get(f"/{kind}s/info/1.2/", params=params, accept=[404]).json()
    if not isinstance(found, dict):
        raise VendorUnavailable("Its reply is not about what was asked.", provider="wordpress.org")
    return found
