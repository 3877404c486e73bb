"""A customer leaves: all that is theirs is exported as one zip, and then their account is erased."""

import json
import re
import zipfile
from datetime import timedelta
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from siteops_core.backups.extracting import extract_all
from siteops_core.backups.links import link_to
from siteops_core.backups.places import scratch_folder
from siteops_core.backups.purging import note_erased
from siteops_core.backups.repositories import last_good_backup
from siteops_core.backups.zipping import fill_zip
from siteops_core.base.caller import Right, Scope
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Problem
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.schemas import Flag, Input, Reply, TimeText
from siteops_core.base.secrets import random_token
from siteops_core.base.web.admission import require_scope
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.billing.invoices.models import Invoice
from siteops_core.billing.invoices.pdf import credit_note_pdf, file_name, invoice_pdf
from siteops_core.domains.editing import zone_of
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.domains.zone_files.writing import zone_text
from siteops_core.jobs.operations import operation
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued, Waitable
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.accounts.managing import remove_account, subject_of
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import Cancelled, ProviderError, SiteError
from siteops_core.sites.lifecycle import erase_site
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.transfer.trees import DiskBudget, on_local_disk

FOLDER = "account-exports"
KEPT = timedelta(days=30)
LINK_LIFE = timedelta(days=7)
_INCOMPLETE = "incomplete"
"""The name of an empty file beside an export that lacks something."""
_LAYOUT = ("themes", "uploads", "plugins", "mu_plugins", "root", "core", "content")


class AccountExport(Reply):
    created_at: TimeText
    size: int
    is_complete: bool
    url: str
    """It needs no login, and works for seven days, also once the account is erased."""


class Erasure(Input):
    force: Flag = False
    """Erase it although it has no complete export that is newer than its sites."""


class AccountErased(Reply):
    sites: list[str]
    """Those whose records were erased. Their servers are untouched, and their backups stay until they are purged."""
    domains: list[str]
    """They stay as they are, with their DNS, until you delete them."""


@endpoint("POST", "/accounts/{account_id}/export", needs=Right.ADMIN, calls_out=True)
def start_export(ctx: Context, account: Account, body: Waitable) -> JobState | Queued:
    """Put the latest backup of each of the account's sites, its DNS zones and its invoices into one zip."""
    require_scope(ctx.caller, Scope.BACKUPS)
    record(ctx, subject_of(account), Action.VIEWED, f"Exported {account.name}")
    return answer(ctx, start_job(ctx, export_account, account.account_id, [None]), in_background=body.in_background)


@endpoint("GET", "/accounts/{account_id}/exports", needs=Right.ADMIN, traits=Trait.SECRET)
def list_exports(ctx: Context, account: Account) -> list[AccountExport]:
    """The account's exports of the last 30 days, newest first."""
    require_scope(ctx.caller, Scope.BACKUPS)
    files = ctx.installation.part(FileStore).files(f"{FOLDER}/{account.account_id}")
    keys = {file.key for file in files}
    return [
        AccountExport(
            created_at=file.modified_at,
            size=file.size,
            is_complete=f"{file.key}.{_INCOMPLETE}" not in keys,
            url=link_to(ctx, file.key, LINK_LIFE),
        )
        for file in reversed(files)
        if file.name.endswith(".zip") and file.modified_at > now() - KEPT
    ]


@endpoint("POST", "/accounts/{account_id}/erase", needs=Right.ADMIN, traits=Trait.GRANTS)
def erase_account(ctx: Context, account: Account, body: Erasure) -> AccountErased:
    """Erase an exported account, with the records of all the sites that it pays for, inactive ones too."""
    sites = ctx.db.scalars(
        select(Site).where(Site.account_id == ctx.locked(account).account_id).order_by(Site.name)
    ).all()
    newest = max((each.created_at for each in sites), default=now() - KEPT).replace(microsecond=0)
    if not (body.force or any(each.is_complete and each.created_at >= newest for each in list_exports(ctx, account))):
        raise Conflict(f"{account.name} has no complete export. Export it first.", code="not_exported")
    erased = AccountErased(sites=[each.name for each in sites], domains=[each.name for each in _domains(ctx, account)])
    for site in sites:
        erase_site(ctx, site)
    ctx.db.flush()
    remove_account(ctx, account)
    note_erased(ctx)
    return erased


@operation("export-account", locks=[], repeatable=True)
def export_account(work: Work, account_id: int) -> None:
    with work.reading() as ctx:
        if (account := ctx.db.get(Account, account_id)) is None:
            raise Failed("The account no longer exists.")
        own = select(Site).where((Site.account_id == account_id) | (Site.customer_id == account_id))
        sites = ctx.db.scalars(own.options(selectinload(Site.environments).joinedload(Environment.site))).all()
        domains = _domains(ctx, account)
        invoices = ctx.db.scalars(select(Invoice.invoice_id).filter_by(account_id=account_id)).all()
    store = work.installation.part(FileStore)
    key = f"{FOLDER}/{account_id}/{random_token(12)}/account-{account_id}-{now():%Y-%m-%d}.zip"
    with on_local_disk(), store.writing(key) as file, zipfile.ZipFile(file, "w") as archive:
        export = _Export(work, archive, DiskBudget(Path(file.name).parent))
        for environment in (each for site in sites for each in site.environments):
            export.add_environment(environment)
        for domain in domains:
            export.add_zone(domain)
        for invoice_id in invoices:
            export.add_invoice(invoice_id)
        listed = {"account": account.name, **export.listed, "missing": export.missing}
        archive.writestr("contents.json", json.dumps(listed, indent=2, ensure_ascii=False))
        if export.missing:
            with store.writing(f"{key}.{_INCOMPLETE}"):
                pass
    work.say(f"Exported {len(sites):,} sites, {len(domains):,} domains and {len(invoices):,} invoices.")
    if export.missing:
        raise Failed(f"The export is incomplete. {' '.join(export.missing[:50])}", code="incomplete_export")


class _Export:
    def __init__(self, work: Work, archive: zipfile.ZipFile, budget: DiskBudget) -> None:
        self._work, self._archive, self._budget = work, archive, budget
        self.listed: dict[str, list[dict[str, str | None]]] = {"sites": [], "domains": []}
        self.missing: list[str] = []

    def add_environment(self, environment: Environment) -> None:
        """In the form of a snapshot, so that `migrate` loads it into any site."""
        with self._work.reading() as ctx:
            backup = last_good_backup(ctx, environment.environment_id)
        if backup is None:
            return self.missing.append(f"{environment.label} has no backup.")
        name = f"sites/{_plain(environment.site.site)}-{_plain(environment.environment)}-{backup.short_id}.zip"
        with scratch_folder(self._work) as folder:
            try:
                contents = extract_all(self._work, backup, folder)
            except Cancelled:
                raise
            except SiteError as error:
                return self.missing.append(f"The backup of {environment.label} cannot be read. {error}")
            self._budget.require(backup.file_bytes + backup.database_bytes)
            with self._archive.open(name, "w", force_zip64=True) as member:
                fill_zip(self._work, member, contents, folder, dict(contents.files()), contents.zip_comment(_LAYOUT))
        taken = f"{as_text(backup.created_at)} UTC"
        about = {"name": environment.label, "address": environment.home_url, "backed_up_at": taken, "file": name}
        self.listed["sites"].append({**about, "left_out": ", ".join(contents.left_out)})
        return self._work.say(f"{environment.label} is as it was backed up on {taken}.")

    def add_zone(self, domain: Domain) -> None:
        name = f"zones/{_plain(domain.name)}.zone" if domain.remote_id else None
        try:
            if name:
                with self._work.installation.calling_out(self._work.caller) as ctx:
                    text = zone_text(zone_of(ctx, ctx.db.get_one(Domain, domain.domain_id)).read())
                self._archive.writestr(name, text)
            self.listed["domains"].append({"name": domain.name, "file": name})
        except (Problem, ProviderError) as error:
            self.missing.append(f"The zone of {domain.name} cannot be read. {error}")

    def add_invoice(self, invoice_id: int) -> None:
        with self._work.reading() as ctx:
            invoice = ctx.db.get_one(Invoice, invoice_id)
            try:
                self._archive.writestr(f"invoices/{_plain(file_name(invoice))}", invoice_pdf(ctx, invoice))
                for note in invoice.credit_notes:
                    self._archive.writestr(f"invoices/{_plain(note.label)}.pdf", credit_note_pdf(ctx, note))
            except Problem as error:
                self.missing.append(f"Invoice {invoice.number} cannot be drawn. {error}")


def _domains(ctx: Context, account: Account) -> list[Domain]:
    linked = select(Domain).join(DomainLink).where(DomainLink.account_id == account.account_id)
    return list(ctx.db.scalars(linked.order_by(Domain.name)))


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name.lower())


@recurring("delete-account-exports", every=timedelta(days=1))
def delete_old_exports(installation: Installation) -> None:
    """Delete the exports of accounts, once no link to them works any longer."""
    installation.part(FileStore).delete_older(FOLDER, now() - KEPT - LINK_LIFE)
