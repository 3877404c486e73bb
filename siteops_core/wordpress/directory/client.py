"""The one client of wordpress.org, or of the operator's mirror of it."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from siteops_core.base.installation import Installation
from siteops_core.base.settings import SettingsGroup, WebAddress
from siteops_core.sdk import HttpClient, Reply, VendorUnavailable
from siteops_core.wordpress.components import ComponentType

API_URL = "https://api.wordpress.org"
DOWNLOADS_URL = "https://downloads.wordpress.org"
SLUGS_PER_CALL = 100
Product = tuple[ComponentType, str]


class DirectorySettings(SettingsGroup):
    """The WordPress directory"""

    wordpress_api_url: WebAddress = API_URL
    """Where core checksums and directory searches come from."""
    wordpress_downloads_url: WebAddress = DOWNLOADS_URL
    """Where plugin checksums and packages come from."""


@dataclass(frozen=True)
class Directory:
    api_url: str = API_URL
    downloads_url: str = DOWNLOADS_URL
    offline: bool = False

    def search(self, kind: str, words: str, page: int, per_page: int) -> Reply:
        which = {"search": words} if words else {"browse": "popular"}
        asked = {**which, "page": page, "per_page": per_page, "fields][downloadlink": 1}
        params = {"action": f"query_{kind}", **{f"request[{name}]": value for name, value in asked.items()}}
        return _get(self.api_url, f"/{kind}/info/1.2/", params=params)

    def entries(self, products: Collection[Product]) -> Iterator[tuple[Product, Any]]:
        """What it says of each plugin and theme: its facts, an `error`, or None."""
        listable = sorted((kind, slug) for kind, slug in products if re.fullmatch(r"[a-z0-9_-]+", slug))
        plugins = [slug for kind, slug in listable if kind is ComponentType.PLUGIN]
        for start in range(0, len(plugins), SLUGS_PER_CALL):
            slugs = plugins[start : start + SLUGS_PER_CALL]
            found = self._information(ComponentType.PLUGIN, {"request[slugs]": ",".join(slugs)})
            yield from (((ComponentType.PLUGIN, slug), found.get(slug)) for slug in slugs)
        for kind, slug in listable:
            if kind is ComponentType.THEME:
                yield (kind, slug), self._information(kind, {"request[slug]": slug})

    def core_checksums(self, version: str, locale: str) -> Any:
        return _checksums(self.api_url, "core/checksums/1.0/", version=version, locale=locale)

    def plugin_checksums(self, slug: str, version: str) -> Any:
        return _checksums(self.downloads_url, f"plugin-checksums/{slug}/{version}.json")

    def package_url(self, kind: ComponentType, slug: str, version: str | None) -> str:
        path = f"release/wordpress-{version}" if kind is ComponentType.CORE else f"{kind}/{slug}.{version}"
        return f"{self.downloads_url}/{quote(path)}.zip"

    def is_source(self, host: str) -> bool:
        """A paid plugin may share its slug with another author's in the directory."""
        return host in ("", urlsplit(self.downloads_url).hostname, "w.org", "wordpress.org", "downloads.wordpress.org")

    def _information(self, kind: ComponentType, which: dict[str, str]) -> dict[str, Any]:
        params = {"action": f"{kind}_information", "request[fields][sections]": "0", **which}
        found = _get(self.api_url, f"/{kind.plural}/info/1.2/", 30, params=params, accept=[404]).json()
        if not isinstance(found, dict):
            raise VendorUnavailable("Its reply is not about what was asked.", provider="wordpress.org")
        return found


def directory_of(installation: Installation) -> Directory:
    settings = installation.configured(DirectorySettings)
    return Directory(settings.wordpress_api_url, settings.wordpress_downloads_url, installation.settings.offline)


def _checksums(url: str, path: str, **params: str) -> Any:
    # No retries: a sync should not wait for the directory, and a later one asks again.
    reply = _get(url, path, 10, params=params, accept=[404], safe=False)
    return None if reply.status == 404 else reply.json()


def _get(url: str, path: str, timeout: float = 15, **options: Any) -> Reply:
    with closing(HttpClient("wordpress.org", url, timeout=timeout)) as http:
        return http.get(path, **options)
