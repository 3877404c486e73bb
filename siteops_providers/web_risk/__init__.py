from collections.abc import Mapping, Sequence

from pydantic import AwareDatetime, Field, SecretStr

from siteops_core.sdk import CredentialsRefused, Driver, Listing, ThreatLists, Values, VendorRefused, hookimpl

LISTS = ("MALWARE", "SOCIAL_ENGINEERING", "UNWANTED_SOFTWARE", "SOCIAL_ENGINEERING_EXTENDED_COVERAGE")


class Key(Values):
    api_key: SecretStr
    """The key of a Google Cloud project that has the Web Risk API switched on."""


class Threat(Values):
    types: list[str] = Field(alias="threatTypes", min_length=1)
    expires_at: AwareDatetime | None = Field(default=None, alias="expireTime")


class WebRisk(ThreatLists):
    """Google Web Risk, by its Lookup API."""

    slug = "web_risk"
    base_url = "https://webrisk.googleapis.com/v1"
    Credentials = Key
    credentials: Key

    def verify(self) -> None:
        self.look_up("https://example.com/")

    def look_up(self, url: str, lists: Sequence[str] = ()) -> Listing | None:
        try:
            reply = self.http.get("uris:search", params=self._query(url, lists))
        except VendorRefused as refusal:
            if "api key" in refusal.words.lower():  # Google answers a wrong key with 400.
                raise CredentialsRefused(refusal.words, provider=self.slug) from None
            raise
        if reply.json() == {}:
            return None
        threat = reply.read(Threat, "threat")
        return Listing(threat_types=threat.types, expires_at=threat.expires_at)

    def _query(self, url: str, lists: Sequence[str]) -> Mapping[str, object]:
        return {"uri": url, "threatTypes": list(lists or LISTS), "key": self.credentials.api_key.get_secret_value()}


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [WebRisk]
