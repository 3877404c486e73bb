from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import SecretStr

from siteops_core.sdk import (
    CredentialsRefused,
    Hosting,
    Hostname,
    Login,
    OutcomeUnknown,
    Progress,
    RemoteEnvironment,
    RemoteSite,
    SiteOrder,
    Stage,
    Values,
    VendorRefused,
    VendorUnavailable,
    VerificationRecord,
    remembered,
)
from siteops_providers.host_a import replies

GRAPHQL_URL = "https://graphql-router.kinsta.com"
STAGES = {200: Stage.DONE, 202: Stage.RUNNING, 404: Stage.UNKNOWN, 500: Stage.FAILED}
SETUP: dict[str, tuple[str, dict[str, Any]]] = {
    "disable_edge_caching": ("/sites/edge-caching/status", {"enabled": False}),
    "set_image_optimization": ("/sites/cdn/image-optimization", {"image_optimization_type": "lossless"}),
}


class Keys(Values):
    api: SecretStr
    """An API key of the company."""
    company_id: str = ""
    """The company's id. By default the key's own."""
    username: str = "siteadmin"
    """The WordPress administrator of new sites."""
    token: SecretStr | None = None
    """A dashboard session token. It is checked by verify, and nothing else needs it."""


class Addresses(Values):
    graphql_url: str = ""
    """Where the session token is checked. If the base URL is replaced, it defaults to /graphql under that."""


class HostA(Hosting):
    """Kinsta."""

    slug = "host_a"
    base_url = "https://api.kinsta.com/v2"
    Credentials = Keys
    Options = Addresses
    credentials: Keys
    options: Addresses

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.api.get_secret_value()}"}

    def verify(self) -> None:
        if (status := self.http.get("/validate").read(str, "status")) != "active":
            raise CredentialsRefused(f"The API key is {status}.", provider=self.slug)
        if self.credentials.token:
            self._verify_session(self.credentials.token.get_secret_value())

    def sites(self) -> Sequence[RemoteSite]:
        listed = self.http.get("/sites", params={"company": self._company}).read(list[replies.Site], "company", "sites")
        return [
            RemoteSite(id=each.id, name=each.display_name, status=each.status, extra={"slug": each.name})
            for each in listed
        ]

    def environments(self, site_id: str) -> Sequence[RemoteEnvironment]:
        return [
            RemoteEnvironment(
                site_id=site_id,
                id=each.id,
                name="Production" if each.name == "live" else each.name.capitalize(),
                home_url=f"https://{each.primary_domain.name}" if each.primary_domain else "",
            )
            for each in self._environments(site_id)
        ]

    def login(self, environment: RemoteEnvironment) -> Login:
        ssh = self.http.get(f"/sites/{environment.site_id}/environments/{environment.id}/ssh/config").read(
            replies.SshConfig
        )
        password = self.http.get(f"/sites/environments/{environment.id}/ssh/password").read(
            str, "environment", "sftp_password"
        )
        home = _home_directory(self._details(environment).web_root or "")
        return Login(address=ssh.host, port=ssh.port, username=ssh.user, password=password, home_directory=home)

    def progress(self, operation_id: str) -> Progress:
        reply = self.http.get(f"/operations/{operation_id}", accept=(404, 500))
        return Progress(STAGES.get(reply.status, Stage.RUNNING), reply.read(replies.Operation).message)

    def create_site(self, order: SiteOrder) -> str:
        if not order.region:
            raise VendorRefused("A new site needs a datacenter, such as us-central1.", provider=self.slug)
        return self._start(
            "POST",
            "/sites",
            company=self._company,
            display_name=order.name,
            region=order.region,
            install_mode="new",
            admin_email=order.admin_email,
            admin_password=order.admin_password,
            admin_user=self.credentials.username,
            site_title=order.name,
            wp_language="en_US",
        )

    def clone_site(self, order: SiteOrder, source: RemoteEnvironment) -> str:
        return self._start(
            "POST", "/sites/clone", company=self._company, display_name=order.name, source_env_id=source.id
        )

    def setup_steps(self) -> Sequence[str]:
        return list(SETUP)

    def set_up(self, step: str, environment: RemoteEnvironment) -> str:
        path, fields = SETUP[step]
        return self._start("PUT", path, environment_id=environment.id, **fields)

    def invite(self, site_id: str, emails: Sequence[str]) -> None:
        body = {"emails": list(emails), "site_capabilities": [{"site_id": site_id, "role": "site-admin"}]}
        self.http.post(f"/company/{self._company}/site-invites", json=body)

    def create_staging(self, production: RemoteEnvironment) -> str:
        path = f"/sites/{production.site_id}/environments/clone"
        return self._start("POST", path, display_name="Staging", is_premium=False, source_env_id=production.id)

    def back_up(self, environment: RemoteEnvironment, label: str) -> str:
        return self._start("POST", f"/sites/environments/{environment.id}/manual-backups", tag=label)

    def purge_cache(self, environment: RemoteEnvironment) -> str:
        return self._start("POST", "/sites/tools/clear-cache", environment_id=environment.id)

    def push(self, source: RemoteEnvironment, target: RemoteEnvironment) -> str:
        return self._start(
            "PUT",
            f"/sites/{target.site_id}/environments",
            source_env_id=source.id,
            target_env_id=target.id,
            push_db=True,
            push_files=True,
            run_search_and_replace=True,
        )

    def hostnames(self, environment: RemoteEnvironment) -> Sequence[Hostname]:
        reply = self.http.get(f"/sites/environments/{environment.id}/domains")
        if not (domains := reply.read(list[replies.Domain], "environment", "site_domains")):
            raise VendorUnavailable("It lists no hostnames, though each environment has one.", provider=self.slug)
        primary = self._details(environment).primary_domain
        return [
            Hostname(id=each.id, name=each.name, is_primary=each == primary, pending=self._pending(each))
            for each in domains
            if not each.name.startswith("*.")
        ]

    def add_hostname(self, environment: RemoteEnvironment, name: str, *, wildcard: bool) -> str:
        path = f"/sites/environments/{environment.id}/domains"
        return self._start("POST", path, domain_name=name, is_wildcardless=not wildcard)

    def remove_hostnames(self, environment: RemoteEnvironment, ids: Sequence[str]) -> str:
        return self._start("DELETE", f"/sites/environments/{environment.id}/domains", domain_ids=list(ids))

    def set_primary_hostname(self, environment: RemoteEnvironment, id: str, *, replace_urls: bool) -> str:
        path = f"/sites/environments/{environment.id}/change-primary-domain"
        return self._start("PUT", path, domain_id=id, run_search_and_replace=replace_urls)

    def database_tool(self, environment: RemoteEnvironment) -> str:
        return self.http.post(f"/sites/environments/{environment.id}/pma-login-token", safe=True).read(str, "url")

    @remembered
    def _company(self) -> str:
        return self.credentials.company_id or self.http.get("/validate").read(str, "company")

    @remembered
    def _last_read(self) -> dict[str, replies.Environment]:
        """A company gets 120 calls a minute, so what `environments` has just read is not asked for again."""
        return {}

    def _environments(self, site_id: str) -> list[replies.Environment]:
        listed = self.http.get(f"/sites/{site_id}/environments").read(list[replies.Environment], "site", "environments")
        self._last_read.update({each.id: each for each in listed})
        return listed

    def _details(self, environment: RemoteEnvironment) -> replies.Environment:
        if environment.id not in self._last_read:
            self._environments(environment.site_id)
        if environment.id not in self._last_read:
            raise VendorUnavailable("It no longer lists the environment.", provider=self.slug)
        return self._last_read[environment.id]

    def _pending(self, domain: replies.Domain) -> list[VerificationRecord]:
        if domain.name.endswith(".kinsta.cloud"):
            return []
        reply = self.http.get(f"/sites/environments/domains/{domain.id}/verification-records")
        return [
            VerificationRecord(name=_qualified(each.name, domain.name), type=each.type.upper(), value=each.value)
            for each in reply.read(list[replies.DnsRecord], "site_domain", "verification_records")
        ]

    def _start(self, method: str, path: str, **body: Any) -> str:
        reply = self.http.request(method, path, json=body)
        try:
            return reply.read(str, "operation_id")
        except VendorUnavailable:
            message = "The reply names no operation, so the change may or may not have been made."
            raise OutcomeUnknown(message, provider=self.slug) from None

    def _verify_session(self, token: str) -> None:
        usual = GRAPHQL_URL if self.base_url == HostA.base_url else f"{self.base_url.rstrip('/')}/graphql"
        graphql = self.client(self.options.graphql_url or usual, headers={"X-Token": token})
        query = {
            "query": "query Check($lang: String!) { kinstablog(lang: $lang) { link } }",
            "variables": {"lang": "en"},
        }
        answer = graphql.post("", json={**query, "operationName": "Check"}, safe=True).read(dict[str, Any])
        if answer.get("errors") or not answer.get("data"):
            raise CredentialsRefused("The session token was refused. Replace it, or remove it.", provider=self.slug)


def _home_directory(web_root: str) -> str:
    """Kinsta gives a whole path, or a subfolder such as /current/web of `public` in the login's own folder."""
    is_whole = web_root.startswith("/www/") or web_root.strip("/").count("/") > 1
    return web_root if is_whole else f"public/{web_root.strip('/')}".rstrip("/")


def _qualified(name: str, domain: str) -> str:
    """A record's name is whole, or relative to the domain or to one of its parents."""
    labels, own = name.rstrip(".").lower().split("."), domain.lower().split(".")
    if labels == ["@"]:
        return domain
    if labels[-2:] == own[-2:]:
        return ".".join(labels)
    shared = max(count for count in range(len(own) - 1) if not count or labels[-count:] == own[:count])
    return ".".join(labels + own[shared:])
