import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, urlsplit

from pydantic import SecretStr

from siteops_core.sdk import (
    Alias,
    EventSearch,
    Forwarding,
    HttpClient,
    MailCounts,
    MailDomain,
    MailEvents,
    Reply,
    Sending,
    SmtpServer,
    SuppressionList,
    Values,
    VendorRefused,
    VendorUnavailable,
)
from siteops_providers.mail_a import replies
from siteops_providers.mail_a.logs import DAYS_KEPT, Search, of_domain
from siteops_providers.mail_a.routes import alias_in, route_form

PAGE = 1000
MOST_PAGES = 200
LOGS = "/v1/analytics/logs"
MOST_LOG_CALLS = 10
KEPT = "days of logs"
_TOO_EARLY = re.compile(r"retention|\b(start|date|range)\b", re.IGNORECASE)


class Key(Values):
    api_key: SecretStr
    """An API key of the account, not a domain's sending key."""


class Smtp(Values):
    smtp_host: str = ""
    """Where sites hand in mail. By default Mailgun's server in the region of the base URL."""
    smtp_port: int = 587
    """Its port."""
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    """Use `tls` with port 465."""


class MailA(Sending, Forwarding):
    """Mailgun."""

    slug = "mail_a"
    mail_hosts = frozenset({"mxa.mailgun.org", "mxb.mailgun.org", "mxa.eu.mailgun.org", "mxb.eu.mailgun.org"})
    base_url = "https://api.mailgun.net"
    Credentials = Key
    Options = Smtp
    credentials: Key
    options: Smtp

    @cached_property
    def http(self) -> HttpClient:
        return self.client(auth=("api", self.credentials.api_key.get_secret_value()))

    def verify(self) -> None:
        self.http.get("/v4/domains", params={"limit": 1}).read(int, "total_count")

    def mail_domain(self, name: str) -> MailDomain | None:
        reply = self.http.get(f"/v4/domains/{name}", accept=[404])
        return None if reply.status == 404 else reply.read(replies.DomainDetail).whole()

    def add_mail_domain(self, name: str) -> MailDomain:
        reply = self.http.post("/v4/domains", data={"name": name, "dkim_key_size": 2048})
        return reply.read(replies.DomainDetail).whole()

    def check_mail_domain(self, name: str) -> MailDomain:
        return self.http.put(f"/v4/domains/{name}/verify", safe=True).read(replies.DomainDetail).whole()

    def remove_mail_domain(self, name: str) -> None:
        self.http.delete(f"/v3/domains/{name}", accept=[404], safe=True)

    def events(self, name: str, search: EventSearch) -> MailEvents:
        pages = f"{self.http.base_url}{LOGS}/{name}/"
        try:
            if search.page and not search.page.startswith(pages):
                raise VendorRefused(f"The link is not a page of the events of {name}.", provider=self.slug)
            wanted = Search.unpacked(search.page.removeprefix(pages)) if search.page else Search.of(search)
            tries = [(days, wanted.within(days)) for days in DAYS_KEPT if days <= (self.state.get(KEPT) or days)]
        except (ValueError, OverflowError, OSError):
            raise VendorRefused("The page's link, or begin or end, cannot be read.", provider=self.slug) from None
        # No call tells the account's plan, so the search is shortened until Mailgun takes it.
        refusal, refused = None, None
        for days, shortened in tries:
            if shortened is None or shortened == refused:
                continue
            try:
                found = self._logs(name, shortened, pages)
            except VendorRefused as error:
                if not _TOO_EARLY.search(error.words):
                    raise
                refusal, refused = error, shortened
                continue
            if refusal:
                self.state.set(KEPT, days, lasts=timedelta(days=1))
            return found
        if refusal:
            raise refusal
        return MailEvents(items=[])

    def _logs(self, name: str, wanted: Search, pages: str) -> MailEvents:
        items: list[dict[str, Any]] = []
        token, previous = wanted.token, None
        for _ in range(MOST_LOG_CALLS):
            request = wanted.request(name, token, wanted.limit - len(items))
            page = self.http.post(LOGS, json=request, safe=True).read(replies.Logs)
            items += filter(wanted.finds, (each.as_event() for each in page.items if each.domain.name.lower() == name))
            previous = (page.pagination.previous or "") if previous is None else previous
            # Mailgun may offer a next page for ever. An empty one is the end.
            token = (page.pagination.next or "") if page.items else ""
            if not token or len(items) >= wanted.limit or len(page.items) < request["pagination"]["limit"]:
                break
        following, before = (pages + wanted.packed(each) if each else "" for each in (token, previous))
        return MailEvents(items=items, next=following, previous=before)

    def aliases(self, domain: str) -> Sequence[Alias]:
        return [alias for route in self._routes() if (alias := alias_in(route, domain))]

    def add_alias(self, domain: str, name: str, recipients: Sequence[str]) -> Alias:
        form = route_form(domain, name, recipients) | {"description": f"Forwarding for {domain}"}
        return self._alias(self.http.post("/v3/routes", data=form), domain)

    def change_alias(self, domain: str, alias: Alias, name: str, recipients: Sequence[str]) -> Alias:
        path = f"/v3/routes/{alias.id}"
        form = route_form(domain, name, recipients, self.http.get(path).read(list[str], "route", "actions"))
        return self._alias(self.http.put(path, data=form, safe=True), domain)

    def remove_alias(self, domain: str, alias: Alias) -> None:
        self.http.delete(f"/v3/routes/{alias.id}", accept=[404], safe=True)

    def set_smtp_login(self, domain: str, login: str, password: str) -> SmtpServer:
        path = f"/v3/domains/{domain}/credentials"
        http = self.client(auth=("api", self.credentials.api_key.get_secret_value()), secrets=[password])
        if http.put(f"{path}/{login}", data={"password": password}, accept=[404], safe=True).status == 404:
            http.post(path, data={"login": login, "password": password})
        is_european = urlsplit(self.base_url).hostname == "api.eu.mailgun.net"
        host = self.options.smtp_host or ("smtp.eu.mailgun.org" if is_european else "smtp.mailgun.org")
        return SmtpServer(host=host, port=self.options.smtp_port, security=self.options.smtp_security)

    def remove_smtp_login(self, domain: str, login: str) -> None:
        self.http.delete(f"/v3/domains/{domain}/credentials/{login}", accept=[404], safe=True)

    def usage(self, domain: str, unit: Literal["day", "month"], count: int) -> Sequence[MailCounts]:
        wanted = {
            "resolution": unit,
            "duration": f"{count}{unit[0]}",
            "dimensions": ["time"],
            "metrics": list(replies.Metrics.model_fields),
            "filter": of_domain(domain),
        }
        periods: list[replies.Period] = []
        while True:
            request = wanted | {"pagination": {"skip": len(periods), "limit": PAGE}}
            page = self.http.post("/v1/analytics/metrics", json=request, safe=True).read(replies.Periods)
            periods += page.items
            if not page.items or len(periods) >= min(page.total, PAGE):
                return [each.counts() for each in periods]

    def suppressions(self, domain: str, listed_in: SuppressionList) -> Sequence[Mapping[str, Any]]:
        found: list[dict[str, Any]] = []
        place: dict[str, str] = {}
        for _ in range(MOST_PAGES):
            page = self.http.get(f"/v3/{domain}/{listed_in}", params={**place, "limit": PAGE}).read(replies.Listed)
            found += page.items
            if not (page.items and (following := page.paging.get("next"))):
                return found
            place = dict(parse_qsl(urlsplit(following).query))
        raise VendorUnavailable(f"The list has more than {len(found):,} {listed_in}.", provider=self.slug)

    def lift_suppression(self, domain: str, listed_in: SuppressionList, address: str) -> None:
        if "@" not in address:
            raise VendorRefused("Without an address, Mailgun would clear the whole list.", provider=self.slug)
        self.http.delete(f"/v3/{domain}/{listed_in}/{quote(address, safe='')}")

    def _routes(self) -> Iterator[replies.Route]:
        seen = 0
        while True:
            page = self.http.get("/v3/routes", params={"skip": seen, "limit": PAGE}).read(replies.Routes)
            yield from page.items
            seen += len(page.items)
            if seen >= page.total_count or not page.items:
                return

    def _alias(self, reply: Reply, domain: str) -> Alias:
        wrapper = ["route"] if "route" in reply.read(dict[str, Any]) else []
        if alias := alias_in(reply.read(replies.Route, *wrapper), domain):
            return alias
        raise VendorUnavailable("The route was stored with another expression than it was given.", provider=self.slug)
