"""The names that an environment answers to at its host."""

from collections.abc import Sequence
from dataclasses import dataclass

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, NotFound
from siteops_core.hosting.actions import begin
from siteops_core.hosting.connections import host_of, remote_environment, vendor_judges_input
from siteops_core.hosting.models import ProviderAction, Status
from siteops_core.hosting.schemas import ShownHostname, Started
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import Hostname, VerificationRecord
from siteops_core.sites.models import Environment


@dataclass(frozen=True)
class AwaitingRecords:
    """A host waits for these DNS records. A subscriber may call out to add them to a zone that the caller reaches."""

    hostname: str
    records: Sequence[VerificationRecord]


class Hostnames:
    """Ids come from the client and the connection may be shared, so each is looked for in this environment's list."""

    def __init__(self, ctx: Context, environment: Environment) -> None:
        self._ctx = ctx
        self._environment = environment
        self._host = host_of(ctx, environment.site, "environments", "hostnames")
        self._driver = self._host.driver
        self._remote = remote_environment(self._driver, environment)

    def all(self) -> list[ShownHostname]:
        return [self._shown(each) for each in self._driver.hostnames(self._remote)]

    def checked(self, hostname_id: str) -> ShownHostname:
        return self._shown(self._chosen(hostname_id)[0])

    def add(self, name: str, *, wildcard: bool) -> Started:
        with vendor_judges_input():
            operation_id = self._driver.add_hostname(self._remote, name, wildcard=wildcard)
        return self._started(operation_id, f"Asked {self._driver.slug} to add {name} to {self._environment.label}")

    def remove(self, ids: Sequence[str]) -> Started:
        chosen = self._chosen(*ids)
        if any(each.is_primary for each in chosen):
            raise BadRequest("The primary hostname cannot be removed. Make another primary first.", code="protected")
        operation_id = self._driver.remove_hostnames(self._remote, [each.id for each in chosen])
        names = ", ".join(each.name for each in chosen)
        return self._started(
            operation_id, f"Asked {self._driver.slug} to remove {names} from {self._environment.label}"
        )

    def make_primary(self, hostname_id: str, *, replace_urls: bool) -> Started:
        """It is followed as an action, so that a sync picks up the new address."""
        [chosen], site = self._chosen(hostname_id), self._environment.site
        operation_id = self._driver.set_primary_hostname(self._remote, chosen.id, replace_urls=replace_urls)
        said = f"Asked {self._driver.slug} to make {chosen.name} the address of {self._environment.label}"
        action = ProviderAction(
            provider=self._driver.slug,
            provider_id=self._host.provider_id,
            site_id=site.site_id,
            command="set-primary-hostname",
            name=site.name,
            plan={},
            status=Status.STARTED if operation_id else Status.WAITING,
            provider_key=operation_id or "",
            steps=["sync"],
        )
        return begin(self._ctx, action, self._started(operation_id, said).message)

    def _chosen(self, *ids: str) -> list[Hostname]:
        known = {each.id: each for each in self._driver.hostnames(self._remote)}
        if unknown := [each for each in ids if each not in known]:
            raise NotFound(f"{self._environment.label} has no hostname {unknown[0]}.", code="domain_not_found")
        return [known[each] for each in dict.fromkeys(ids)]

    def _shown(self, hostname: Hostname) -> ShownHostname:
        if hostname.pending:
            self._ctx.publish(AwaitingRecords(hostname.name, hostname.pending))
        return ShownHostname(
            id=hostname.id,
            name=hostname.name,
            is_primary=hostname.is_primary,
            is_active=not hostname.pending,
            verification_records=list(hostname.pending),
        )

    def _started(self, operation_id: str | None, said: str) -> Started:
        record(self._ctx, self._environment.site.subject, Action.UPDATED, said)
        return Started(operation_id=operation_id or "", message=f"{said}.")
