"""Plans the import of a CSV with a row for each environment."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator
from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.patterns import split_at
from siteops_core.base.schemas import Line, Name
from siteops_core.organization.accounts.models import Account
from siteops_core.sites.fields import Address, EnvironmentName, SiteName, name_from_url, slug_from_name
from siteops_core.sites.models import PRODUCTION, Environment, Site, labels_in
from siteops_core.sites.onboarding.import_plan import NOT_YET_KNOWN, Plan, PlannedAccount, PlannedSite
from siteops_core.sites.onboarding.tables import Table, read_table
from siteops_core.sites.schemas import BackupInterval, BackupSettings, Connection, NewEnvironment, NewSite

COLUMNS: tuple[str, ...] = (
    "name",
    "address",
    "port",
    "username",
    "password",
    "home_directory",
    "account",
    "environment",
)
_SWITCHES = ("monitor_enabled", "updates_enabled", "updates_exclude_plugins", "updates_exclude_themes")
_RULES = ("updates_core", "updates_wait_days", "updates_approve_major")
COLUMNS += ("labels", "backup_interval", *_SWITCHES, *_RULES)
REQUIRED = ("name", "address", "username")
_STAY = "Sites that are here already keep their labels and settings. Use `siteops site label` and `siteops site set`."
_LOGIN = ("address", "port", "username", "home_directory")


_Word = BeforeValidator(lambda cell: cell.strip().lower())
_Several = Annotated[list[Name], Field(max_length=200), split_at(",;|\r\n")]


class Row(Connection):
    name: SiteName
    address: Address
    username: Annotated[Line, Field(min_length=1)]
    account: Line = ""
    environment: EnvironmentName = PRODUCTION
    labels: _Several = []
    backup_interval: Annotated[BackupInterval | None, _Word] = None
    monitor_enabled: Annotated[bool, _Word] = True
    updates_enabled: Annotated[bool, _Word] = False
    updates_exclude_plugins: _Several = []
    updates_exclude_themes: _Several = []
    updates_core: Annotated[Literal["all", "minor", "none"] | None, _Word] = None
    updates_wait_days: Annotated[int | None, Field(ge=0, le=365)] = None
    updates_approve_major: Annotated[bool | None, _Word] = None

    @field_validator("password")
    @classmethod
    def _not_rounded(cls, password: str) -> str:
        if re.fullmatch(r"\d[.,]\d+E\+\d\d", password):
            raise ValueError("the spreadsheet has rounded it as a number. Format its column as text")
        return password

    @property
    def login(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in _LOGIN)

    def as_environment(self) -> NewEnvironment:
        fields = self.model_dump(include=self.model_fields_set & Connection.model_fields.keys())
        return NewEnvironment(
            **fields, **{name: getattr(self, name) for name in _SWITCHES}, environment=self.environment
        )

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _RULES if name in self.model_fields_set}


def plan_spreadsheet(ctx: Context, text: str) -> Plan:
    plan, table = Plan(), read_table(text, REQUIRED)
    if twice := [name for name in COLUMNS if table.columns.count(name) > 1]:
        raise BadRequest(f"The header has the column {twice[0]} twice.")
    if unknown := [name for name in table.columns if name and name not in COLUMNS]:
        absent = [name for name in COLUMNS if name not in table.columns]
        for name in unknown:
            if meant := get_close_matches(name, absent, n=1, cutoff=0.85):
                raise BadRequest(f"The column {name} is not read. Did you mean {meant[0]}? Rename it, or delete it.")
        plan.notes.append(f"Ignored columns: {', '.join(unknown)}. Those that are read: {', '.join(COLUMNS)}.")
    sites = _rows_by_site(plan, table)
    plan.refuse_if_faulty()
    planner = _Planner(ctx, plan)
    for rows in sites:
        with plan.checking(label := f"Row {rows[0][0]}"):
            planner.add(label, [row for _, row in rows])
    return plan


def _rows_by_site(plan: Plan, table: Table) -> list[list[tuple[int, Row]]]:
    """Production comes first."""
    sites: defaultdict[str, dict[str, tuple[int, Row]]] = defaultdict(dict)
    logins: dict[tuple[object, ...], int] = {}
    for number, cells in table.rows:
        with plan.checking(f"Row {number}"):
            if any(cell.strip() for cell in cells[len(table.columns) :]):
                raise BadRequest("has more cells than the header. Put a value with a comma or semicolon in quotes.")
            given = {name: cell for name, cell in zip(table.columns, cells, strict=False) if cell.strip()}
            row = Row.model_validate({name: given[name] for name in COLUMNS if name in given})
            first, same = sites[_key(row.name)].setdefault(row.environment, (number, row))
            if same != row:
                raise BadRequest(f"names the same site and environment as row {first}, with other values.")
            if logins.setdefault(row.login, first) != first:
                raise BadRequest(f"has the same login and folder as row {logins[row.login]}.")
    return [sorted(rows.values(), key=lambda each: each[1].environment != PRODUCTION) for rows in sites.values()]


class _Planner:
    """A site is here already if its name is, or the login of one of its rows: a sync may have renamed it."""

    def __init__(self, ctx: Context, plan: Plan) -> None:
        self._plan = plan
        sites = ctx.db.execute(select(Site.site_id, Site.name, Site.site)).all()
        self._slugs = {site.site for site in sites}
        self._candidates: dict[str, Iterator[str]] = {}
        self._by_name = {_key(site.name): site.site_id for site in sites}
        columns = (getattr(Environment, name) for name in ("site_id", "environment", *_LOGIN))
        self._logins = {(row[0], row[1]): tuple(row[2:]) for row in ctx.db.execute(select(*columns))}
        self._by_login = {login: site_id for (site_id, _), login in self._logins.items()}
        self._accounts: defaultdict[str, list[PlannedAccount]] = defaultdict(list)
        for account_id, name in ctx.db.execute(select(Account.account_id, Account.name)):
            for key in {str(account_id), name.casefold()}:
                self._accounts[key].append(PlannedAccount(name, account_id))

    def add(self, label: str, rows: list[Row]) -> None:
        first = rows[0]
        if site_id := self._by_login.get(first.login) or self._by_name.get(_key(first.name)):
            self._complete(label, site_id, rows)
            return
        if first.environment != PRODUCTION:
            raise Invalid("environment", f"{first.name} needs a row for Production too")
        if len(named := {row.account.casefold(): row.account for row in rows if row.account}) > 1:
            raise Invalid("account", f"the rows of {first.name} name different accounts")
        account = self._account(*named.values()) if named else self._plan.new_account(first.name)
        environments = [row.as_environment() for row in rows]
        new = NewSite(
            name=first.name,
            site=self._free_slug(first.name),
            account_id=NOT_YET_KNOWN,
            provider="ssh",
            environments=environments,
        )
        planned = PlannedSite(label, new, account, account, rules={row.environment: row.rules for row in rows})
        if labels := labels_in([each for row in rows for each in row.labels]):
            planned.details["labels"] = list(labels.values())
        if len(intervals := {row.backup_interval for row in rows if row.backup_interval}) > 1:
            raise Invalid("backup_interval", f"the rows of {first.name} differ, and a site has one")
        if intervals:
            planned.details["backup_settings"] = BackupSettings(interval=intervals.pop()).model_dump()
        self._plan.sites.append(planned)

    def _complete(self, label: str, site_id: int, rows: list[Row]) -> None:
        self._plan.already_here += 1
        if any(row.labels or row.backup_interval for row in rows) and _STAY not in self._plan.notes:
            self._plan.notes.append(_STAY)
        for row in rows:
            if (login := self._logins.get((site_id, row.environment))) is None:
                self._plan.environments.append((site_id, row.as_environment(), row.rules))
            elif login != row.login:
                self._plan.notes.append(
                    f"{label}: {row.name} is here with another {row.environment} login, which stays."
                )

    def _account(self, name_or_id: str) -> PlannedAccount:
        key = re.sub(r"^(\d+)[.,]0+$", r"\1", name_or_id.casefold())
        matching = self._accounts[key]
        if len(matching) > 1:
            ids = ", ".join(str(each.account_id) for each in matching)
            raise Invalid("account", f"{name_or_id} could be any of the accounts {ids}. Give its id, or rename one")
        if not matching:
            if key.isdecimal():
                raise Invalid("account", f"there is no account {key}")
            matching.append(self._plan.new_account(name_or_id))
        return matching[0]

    def _free_slug(self, name: str) -> str:
        plain = slug_from_name(name_from_url(name))
        numbered = (f"{plain}-{number}" for number in itertools.count(2))
        candidates = self._candidates.setdefault(plain, itertools.chain([plain], numbered))
        slug = next(each for each in candidates if each not in self._slugs)
        self._slugs.add(slug)
        return slug


def _key(name: str) -> str:
    return name_from_url(name).casefold()
