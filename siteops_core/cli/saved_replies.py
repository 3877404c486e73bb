"""Plans the import of a saved reply to POST /cli/connect. Its records get new ids here."""

from collections import defaultdict
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError
from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid, invalid_input
from siteops_core.base.schemas import FromJsonText, Input, Name, OptionalId, Text
from siteops_core.base.web.inputs import refuse_unstorable
from siteops_core.billing.plans.schemas import Plan as BillingPlan
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Hosting
from siteops_core.sites.fields import Password, SiteName, Slug, Variables
from siteops_core.sites.ingest.rows import own_slug
from siteops_core.sites.models import PRODUCTION, Site, SiteStatus
from siteops_core.sites.onboarding.import_plan import NOT_YET_KNOWN, Plan, PlannedAccount, PlannedSite
from siteops_core.sites.onboarding.models import ImportedAccount
from siteops_core.sites.schemas import BackupSettings, NewEnvironment, NewSite
from siteops_core.wordpress.inventory.schemas import EnvironmentColumns

Rows = list[dict[str, Any]]
_AsObject = BeforeValidator(lambda value: value or {})
READINGS = (
    "home_url",
    "core",
    "php_memory",
    "storage",
    "visits",
    "subsite_count",
    "database_name",
    "token",
    "capture_pages",
)
NOT_OF_THIS_SERVICE = ("next_renewal", "billing_user_id", "usage")
"""A plan arrives with no renewal date, so that nobody is billed by both services."""


class SavedReply(Input):
    gui_url: Text = ""
    sites: Rows
    environments: Rows
    accounts: Rows = []
    account_site: Rows = []
    account_user: Rows = []
    providers: Rows = []
    domains: Rows = []


class AccountRow(Input):
    account_id: OptionalId
    name: Name
    defaults: Annotated[Defaults, _AsObject, FromJsonText, _AsObject] = Defaults()
    plan: Annotated[dict[str, Any], _AsObject, FromJsonText, _AsObject] = {}


class Details(Input):
    environment_vars: Variables = []
    backup_settings: Annotated[BackupSettings, _AsObject] = BackupSettings()
    mailgun: Text = ""
    labels: Annotated[list[Any], BeforeValidator(lambda value: value or [])] = []


class SiteRow(Input):
    site_id: OptionalId
    account_id: OptionalId = None
    customer_id: OptionalId = None
    name: SiteName
    site: Slug
    provider: Text = ""
    provider_site_id: Text = ""
    token: Password = ""
    status: SiteStatus = SiteStatus.ACTIVE
    details: Annotated[Details, _AsObject, FromJsonText, _AsObject] = Details()


def plan_saved_reply(ctx: Context, text: str) -> Plan:
    try:
        reply = SavedReply.model_validate_json(text)
    except ValidationError as error:
        raise BadRequest(f"This is not a reply to POST /cli/connect. {invalid_input(error).message}") from None
    return _Planner(ctx, reply).plan()


class _Planner:
    def __init__(self, ctx: Context, reply: SavedReply) -> None:
        self._ctx, self._reply, self._plan = ctx, reply, Plan()
        self._accounts: dict[str, PlannedAccount] = {}
        self._environments, self._shares = _by_site(reply.environments), _by_site(reply.account_site)
        self._names_here = dict(ctx.db.execute(select(Site.site, Site.name)).all())
        self._rows_by_slug: dict[str, str] = {}
        self._unknown_providers: set[str] = set()

    def plan(self) -> Plan:
        imported = dict(self._ctx.db.execute(select(ImportedAccount.source, ImportedAccount.account_id)).all())
        for number, row in enumerate(self._reply.accounts, 1):
            with self._plan.checking(f"Row {number} of accounts"):
                self._add_account(AccountRow.model_validate(row), imported)
        for number, row in enumerate(self._reply.sites, 1):
            with self._plan.checking(label := f"Row {number} of sites"):
                self._add_site(label, SiteRow.model_validate(row))
        self._note_what_is_left()
        return self._plan

    def _add_account(self, row: AccountRow, imported: dict[str, int]) -> None:
        source = f"{self._reply.gui_url} {row.account_id}"
        if str(row.account_id) in self._accounts:
            raise Invalid("account_id", "is in the file twice")
        columns = {
            "defaults": row.defaults.model_dump(mode="json") | {"recipes": []},
            "plan": {key: value for key, value in row.plan.items() if key not in NOT_OF_THIS_SERVICE},
        }
        refuse_unstorable(columns)
        if unreadable := BillingPlan.unreadable_fields(columns["plan"]):
            self._plan.notes.append(f"The plan of {row.name} needs its {', '.join(unreadable)} entered again.")
        known = PlannedAccount(row.name, imported[source]) if source in imported else None
        self._accounts[str(row.account_id)] = known or self._plan.new_account(row.name, source, **columns)

    def _add_site(self, label: str, row: SiteRow) -> None:
        if (first := self._rows_by_slug.setdefault(row.site, label)) != label:
            raise Invalid("site", f"the slug {row.site} is also that of {first.lower()}")
        if row.site in self._names_here:
            self._plan.already_here += 1
            if (name := self._names_here[row.site]) != row.name:
                self._plan.notes.append(f"{label}: skipped {row.name}, since its slug is that of {name} here.")
            return
        environments, readings = self._environments_of(row)
        customer = self._accounts.get(str(row.customer_id))
        if (payer := self._accounts.get(str(row.account_id)) or customer) is None:
            payer = self._plan.new_account(row.name)
            self._plan.notes.append(f"{label}: {row.name} has no account in the file, so it gets a new one.")
        provider = self._provider(row.provider)
        new = NewSite(
            name=row.name,
            site=row.site,
            account_id=NOT_YET_KNOWN,
            provider=provider,
            provider_site_id="" if provider == "ssh" else row.provider_site_id,
            environments=environments,
            environment_vars=row.details.environment_vars,
        )
        partners = (self._accounts.get(str(each.get("account_id"))) for _, each in self._shares[str(row.site_id)])
        details = row.details.model_dump(exclude={"environment_vars"})
        refuse_unstorable(details)
        shared_with = list(filter(None, partners))
        planned = PlannedSite(
            label, new, payer, customer or payer, shared_with, row.status, row.token, details, readings
        )
        self._plan.sites.append(planned)

    def _environments_of(self, site: SiteRow) -> tuple[list[NewEnvironment], dict[str, dict[str, Any]]]:
        environments: dict[str, NewEnvironment] = {}
        readings = {}
        for number, row in self._environments[str(site.site_id)]:
            with self._plan.checking(f"Row {number} of environments"):
                new = NewEnvironment.model_validate(row)
                if environments.setdefault(new.environment, new) is not new:
                    raise Invalid("environment", f"{site.name} has {new.environment} twice")
                read = EnvironmentColumns.model_validate({name: row.get(name) for name in READINGS})
                readings[new.environment] = read.sent_values()
        if PRODUCTION not in environments:
            environments[PRODUCTION] = NewEnvironment(environment=PRODUCTION, updates_enabled=False)
            self._plan.notes.append(f"{site.name} has no Production in the file. Give it a login afterwards.")
        return list(environments.values()), readings

    def _provider(self, theirs: str) -> str:
        found = self._ctx.installation.part(Registry).installed.get(own_slug(self._ctx, theirs))
        if found and issubclass(found.driver, Hosting):
            return found.driver.slug
        self._unknown_providers.add(theirs)
        return "ssh"

    def _note_what_is_left(self) -> None:
        reply, site_ids = self._reply, {str(row.get("site_id")) for row in self._reply.sites}
        if unknown := ", ".join(sorted(filter(None, self._unknown_providers))):
            self._plan.notes.append(
                f"Sites on {unknown} get the provider ssh. SITEOPS_CLIENT_SLUGS can map these to ours."
            )
        left = {
            "environments of no site in the file": [
                row for row in reply.environments if str(row.get("site_id")) not in site_ids
            ],
            "members": reply.account_user,
            "provider connections": reply.providers,
            "domains": reply.domains,
        }
        if counts := [f"{what} ({len(rows):,})" for what, rows in left.items() if rows]:
            self._plan.notes.append(f"Not imported: {', '.join(counts)}.")


def _by_site(rows: Rows) -> defaultdict[str, list[tuple[int, dict[str, Any]]]]:
    grouped = defaultdict(list)
    for number, row in enumerate(rows, 1):
        grouped[str(row.get("site_id"))].append((number, row))
    return grouped
