import tempfile
from collections.abc import Iterator
from contextlib import closing

from pydantic import SecretStr

from siteops_core.sdk import Advisory, AdvisoryFeed, Driver, Values, hookimpl, read_wordfence_feed

LARGEST_FEED = 2 * 1024**3


class Key(Values):
    api_key: SecretStr
    """A key from Integrations in a Wordfence account."""


class Advisories(AdvisoryFeed):
    """Wordfence Intelligence. It has no `verify`, as each call uses up half an hour's allowance."""

    slug = "advisories"
    base_url = "https://www.wordfence.com/api/intelligence/v3"
    Credentials = Key
    credentials: Key

    def advisories(self) -> Iterator[Advisory]:
        headers = {"Authorization": f"Bearer {self.credentials.api_key.get_secret_value()}"}
        with tempfile.TemporaryFile() as file:
            with closing(self.client(headers=headers, timeout=900, max_bytes=LARGEST_FEED)) as client:
                client.get("vulnerabilities/production", into=file)
            yield from read_wordfence_feed(file, provider=self.slug)


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Advisories]
