"""Kinsta's API. An operation takes effect when it is first reported done, or at `finish`."""

import itertools
from dataclasses import dataclass, field

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer

KEY, COMPANY, SESSION = "the-kinsta-key", "company-1", "the-session-token"


@dataclass
class Environment:
    id: str
    site: str
    name: str
    login: dict
    domains: dict
    primary: str
    content: str = "fresh"
    backups: list = field(default_factory=list)
    settings: dict = field(default_factory=dict)


class Kinsta(RoutedFake):
    specification = "host_a"

    def __init__(self):
        super().__init__()
        self.sites, self.environments, self.operations, self.pending, self.invited = {}, {}, {}, {}, []
        self.login = {"host": "127.0.0.1", "port": 1, "user": "nobody", "password": "sftp-secret", "web_root": ""}
        self.holds = False
        """Operations stay running."""
        self.failure = None
        """Operations fail with these words."""
        self._ids = itertools.count(1)

    def add_site(self, name, content="fresh"):
        site = f"site-{next(self._ids)}"
        self.sites[site] = {"id": site, "name": name.lower().replace(" ", ""), "display_name": name, "status": "live"}
        self.add_environment(site, "live", content)
        return site

    def add_environment(self, site, name, content="fresh"):
        own, domain = f"env-{next(self._ids)}", f"domain-{next(self._ids)}"
        domains = {domain: f"{name}-{self.sites[site]['name']}.kinsta.test"}
        self.environments[own] = Environment(own, site, name, dict(self.login), domains, domain, content)
        return self.environments[own]

    def environment(self, site, name="live"):
        return next(each for each in self.environments.values() if (each.site, each.name) == (site, name))

    def finish(self):
        for operation, effect in list(self.operations.items()):
            self.operations[operation] = None
            if effect:
                effect()

    def refusal(self, call):
        if call.path != "/graphql" and call.headers["Authorization"] != f"Bearer {KEY}":
            return Answer(401, {"message": "No or invalid API key", "status": 401})
        return None

    def _start(self, call, required, effect):
        if missing := [name for name in required.split() if call.json.get(name) in (None, "")]:
            return Answer(400, {"message": f"{missing[0]} is required", "status": 400})
        operation = f"work:do-{next(self._ids)}"
        self.operations[operation] = effect
        return Answer(202, {"operation_id": operation, "message": "In progress", "status": 202})

    @route("GET", "/operations/{}")
    def _operation(self, call, operation):
        effect = self.operations[operation]
        if self.failure or self.holds:
            status = 500 if self.failure else 202
            return Answer(status, {"status": status, "message": self.failure or "In progress", "data": None})
        self.operations[operation] = None
        if effect:
            effect()
        return {"status": 200, "message": "Finished", "data": None}

    @route("GET", "/validate")
    def _validate(self, call):
        return {"name": "Key", "company": COMPANY, "status": "active", "expires_at": None}

    @route("POST", "/graphql")
    def _graphql(self, call):
        is_good = call.headers["X-Token"] == SESSION
        return {"data": {"kinstablog": [{"link": "/"}]}} if is_good else {"errors": [{"message": "Sign in"}]}

    @route("GET", "/sites")
    def _sites(self, call):
        return {"company": {"sites": {COMPANY: list(self.sites.values())}[call.query["company"]]}}

    @route("GET", "/sites/{}/environments")
    def _environments(self, call, site):
        own = [each for each in self.environments.values() if each.site == self.sites[site]["id"]]
        shown = [
            {
                "id": each.id,
                "name": each.name,
                "web_root": each.login["web_root"],
                "wordpress_version": None,
                "primaryDomain": {"id": each.primary, "name": each.domains[each.primary]},
            }
            for each in reversed(own)
        ]
        return {"site": {"environments": shown}}

    @route("GET", "/sites/{}/environments/{}/ssh/config")
    def _ssh(self, call, site, environment):
        login = self.environments[environment].login
        return {"host": login["host"], "port": str(login["port"]), "user": login["user"]}

    @route("GET", "/sites/environments/{}/ssh/password")
    def _password(self, call, environment):
        return {"environment": {"id": environment, "sftp_password": self.environments[environment].login["password"]}}

    @route("POST", "/sites/environments/{}/pma-login-token")
    def _database_tool(self, call, environment):
        return {"url": f"https://db.example.test/{self.environments[environment].id}", "expires_at": 1}

    @route("POST", "/sites")
    def _create(self, call):
        required = (
            "company display_name region install_mode admin_email admin_password admin_user site_title wp_language"
        )
        return self._start(call, required, lambda: self.add_site(call.json["display_name"]))

    @route("POST", "/sites/clone")
    def _clone(self, call):
        source = self.environments[call.json["source_env_id"]]
        return self._start(
            call, "company display_name", lambda: self.add_site(call.json["display_name"], source.content)
        )

    @route("POST", "/sites/{}/environments/clone")
    def _stage(self, call, site):
        source = self.environments[call.json["source_env_id"]]
        name = call.json["display_name"].lower()
        return self._start(call, "is_premium", lambda: self.add_environment(site, name, source.content))

    @route("PUT", "/sites/{}/environments")
    def _push(self, call, site):
        source, target = (self.environments[call.json[name]] for name in ("source_env_id", "target_env_id"))
        return self._start(call, "", lambda: setattr(target, "content", source.content))

    @route("POST", "/sites/environments/{}/manual-backups")
    def _back_up(self, call, environment):
        target = self.environments[environment]
        return self._start(call, "", lambda: target.backups.append(target.content))

    @route("PUT", "/sites/(?:edge-caching/status|cdn/image-optimization)")
    def _set(self, call):
        target = self.environments[call.json.pop("environment_id")]
        return self._start(call, "", lambda: target.settings.update(call.json))

    @route("POST", "/sites/tools/clear-cache")
    def _clear_cache(self, call):
        return self._start(call, "", self.environments[call.json["environment_id"]].settings.copy)

    @route("POST", "/company/{}/site-invites")
    def _invite(self, call, company):
        return self._start(call, "emails site_capabilities", self.invited.append(call.json))

    @route("GET", "/sites/environments/{}/domains")
    def _domains(self, call, environment):
        domains = self.environments[environment].domains
        return {"environment": {"site_domains": [{"id": own, "name": name} for own, name in domains.items()]}}

    @route("GET", "/sites/environments/domains/{}/verification-records")
    def _records(self, call, domain):
        return {"site_domain": {"verification_records": self.pending.get(domain, []), "pointing_records": []}}

    @route("POST", "/sites/environments/{}/domains")
    def _add_domain(self, call, environment):
        domains, own = self.environments[environment].domains, f"domain-{next(self._ids)}"

        def add():
            domains[own] = call.json["domain_name"]
            if not call.json["is_wildcardless"]:
                domains[f"{own}-wild"] = f"*.{domains[own]}"
            self.pending[own] = [{"name": "_cf-custom-hostname", "type": "TXT", "value": "proof"}]

        return self._start(call, "domain_name is_wildcardless", add)

    @route("DELETE", "/sites/environments/{}/domains")
    def _remove_domains(self, call, environment):
        domains = self.environments[environment].domains
        return self._start(call, "domain_ids", lambda: [domains.pop(each) for each in call.json["domain_ids"]])

    @route("PUT", "/sites/environments/{}/change-primary-domain")
    def _primary(self, call, environment):
        target = self.environments[environment]
        required = "domain_id run_search_and_replace"
        return self._start(call, required, lambda: setattr(target, "primary", call.json["domain_id"]))
