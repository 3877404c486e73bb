from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, SecretStr

from siteops_core.sdk import (
    CredentialsRefused,
    Driver,
    ItemType,
    Purchase,
    Shop,
    Values,
    VendorRefused,
    VendorUnavailable,
    hookimpl,
)

SCOPES = {"purchase:list", "purchase:download"}
MOST_PAGES = 500
_Map = Annotated[dict[str, Any], BeforeValidator(lambda value: value or {})]


class Token(Values):
    token: SecretStr
    """A personal token that may list and download purchases."""


class _Item(Values):
    id: str
    name: str
    author_username: str = ""
    url: str = ""
    metadata: _Map = Field({}, validation_alias=AliasChoices("wordpress_theme_metadata", "wordpress_plugin_metadata"))
    previews: _Map = {}


class _Sale(Values):
    code: str = Field(repr=False)
    item: _Item


class _Page(Values):
    count: int = 0
    results: list[_Sale]


class Marketplace(Shop):
    """Envato Market."""

    slug = "marketplace"
    base_url = "https://api.envato.com"
    Credentials = Token
    credentials: Token

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.token.get_secret_value()}"}

    def verify(self) -> None:
        if lacking := SCOPES.difference(self.http.get("/whoami").read(list[str], "scopes")):
            raise CredentialsRefused(f"The token lacks {' and '.join(sorted(lacking))}.", provider=self.slug)

    def purchases(self, item_type: ItemType) -> Sequence[Purchase]:
        """The page size is not published, so pages are read until one brings nothing new."""
        sales: dict[str, _Item] = {}
        promised = 0
        for number in range(1, MOST_PAGES):
            params = {"filter_by": f"wordpress-{item_type}s", "include_all_item_details": "true", "page": number}
            page = self.http.get("/v3/market/buyer/list-purchases", params=params).read(_Page)
            promised = max(promised, page.count)
            if new := {each.code: each.item for each in page.results if each.code not in sales}:
                sales |= new
            elif len(sales) >= promised:
                return list({item.id: _purchase(item) for item in sales.values()}.values())
            else:
                break
        raise VendorUnavailable(f"Its list broke off after {len(sales)} purchases. Try again.", provider=self.slug)

    def download_url(self, item_type: ItemType, item_id: str) -> str:
        links = self.http.get("/v3/market/buyer/download", params={"item_id": item_id}).read(dict[str, Any])
        if links.get("error"):
            raise VendorRefused(str(links.get("description") or links["error"])[:300], provider=self.slug)
        if not (url := links.get(f"wordpress_{item_type}")):
            raise VendorRefused(
                "The item has no installable zip. Download it from the marketplace.", provider=self.slug
            )
        return str(url)


def _purchase(item: _Item) -> Purchase:
    previews = [each for each in item.previews.values() if isinstance(each, dict)]
    images = (each.get(name) for name in ("icon_url", "landscape_url") for each in previews)
    return Purchase(
        id=item.id,
        name=item.name,
        version=str(item.metadata.get("version") or ""),
        author=item.author_username,
        description=str(item.metadata.get("description") or ""),
        url=item.url,
        image_url=str(next(filter(None, images), "")),
    )


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Marketplace]
