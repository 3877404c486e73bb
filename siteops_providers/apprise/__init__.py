import html
import logging
from typing import Any
from urllib.parse import urlsplit

from siteops_core.sdk import Channels, Driver, Notice, Post, VendorRefused, VendorUnavailable, hookimpl

FIXED_HOSTS = ("Slack", "Discord", "Telegram", "PagerDuty")
"""Apprise reaches these at their vendor's own servers, whatever the address says."""
TEAMS_HOSTS = (".logic.azure.com", ".api.powerplatform.com")


class Apprise(Channels):
    """Slack, Teams, Discord, Telegram, PagerDuty and all else that Apprise knows, and Slack-shaped webhooks."""

    slug = "apprise"

    def check_address(self, address: str, *, is_trusted: bool) -> None:
        service = _service(address)
        if service is None and urlsplit(address).scheme not in ("http", "https"):
            raise self._refusal("is neither a webhook's URL nor an Apprise address, such as tgram://token/chat")
        if service is not None and not (is_trusted or _is_confined(service, address)):
            raise self._refusal(
                "must be of Slack, Teams, Discord, Telegram or PagerDuty, with no options, or a webhook"
            )

    def send(self, address: str, notice: Notice, post: Post) -> None:
        # A space without width keeps a site's text from mentioning everyone.
        body = "\n".join([*notice.lines, notice.url]).strip().replace("@", "@\u200b")
        if (service := _service(address)) is None:
            post(address, {"text": html.escape(f"{notice.title}\n{body}", quote=False)})
            return
        import apprise

        mood = "success" if notice.is_cleared else "failure" if notice.severity in ("critical", "high") else "warning"
        if not apprise.Apprise(service).notify(body, notice.title, mood, apprise.NotifyFormat.TEXT):
            raise VendorUnavailable(f"{service.service_name} did not take the message.", provider=self.slug)

    def _refusal(self, words: str) -> VendorRefused:
        return VendorRefused(words, provider=self.slug, words=words)


def _service(address: str) -> Any:
    import apprise  # It is slow to load, and every process loads every driver.

    logging.getLogger("apprise").disabled = True  # It would log addresses, which hold secrets.
    return apprise.Apprise.instantiate(address)


def _is_confined(service: Any, address: str) -> bool:
    """An option may name a file to read, or another server."""
    options = {pair.partition("=")[0] for pair in urlsplit(address).query.split("&") if pair}
    if type(service).__name__ == "NotifyWorkflows":
        return str(service.host).endswith(TEAMS_HOSTS) and options <= {"api-version", "sp", "sv", "sig"}
    return type(service).__name__.removeprefix("Notify") in FIXED_HOSTS and "?" not in address


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Apprise]
