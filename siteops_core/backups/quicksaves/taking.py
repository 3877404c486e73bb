"""Taking a quicksave: fetch what has changed in the site's code, and commit it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from siteops_core.backups.places import scratch_folder
from siteops_core.backups.quicksaves.contents import EMPTY_FOLDERS, TOPS, selection_of
from siteops_core.backups.quicksaves.history import hashes_of, latest_quicksave
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.repository import EXECUTABLE, FILE, Entry, Repository, Source
from siteops_core.backups.quicksaves.retention import apply_retention
from siteops_core.backups.quicksaves.schemas import Saved
from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane, Task
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import Cancelled, SiteError, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.operations import sync_environment
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.text import decode_name, encode_name
from siteops_core.wordpress.transfer.pulling import Known, pull
from siteops_core.wordpress.transfer.trees import parent_of

_DESCRIBE = Path(__file__).parent / "remote" / "describe.php"


class _Description(BaseModel):
    core: Annotated[str, Field(max_length=255)]
    folders: Annotated[dict[str, str], Field(max_length=len(TOPS))]
    plugins: list[Saved]
    themes: list[Saved]


@dataclass(frozen=True)
class CodeChanged:
    task: Task
    before: Quicksave
    after: Quicksave
    paths: Sequence[str]


@site_command("quick_backup")
def start_quicksave(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Take a quicksave of the plugins and themes."""
    return start_job(ctx, quicksave_environment, None, targets)


@operation("quicksave", lane=Lane.COMMAND, repeatable=True)
def quicksave_environment(work: Work, _: None) -> None:
    last = _latest(work)
    taken = take_quicksave(work)
    if last and last.hash == taken.hash:
        work.say(f"Nothing has changed since quicksave {taken.hash}.")
    else:
        work.say(f"Saved quicksave {taken.hash}: {taken.status}.")
    apply_retention(work)


@scheduled("quicksaves", quicksave_environment, None, changes_sites=False)
def who_gets_quicksaves(ctx: Context) -> Periods:
    """Save a version of each environment's code, daily."""
    return {DAY: Environment.core != ""}


def take_quicksave(work: Work, *, even_if_broken: bool = False) -> Quicksave:
    """The new quicksave, or the last one if nothing has changed. The operation must hold the `CHANGING` lock.

    With `even_if_broken`, a site whose WordPress does not load has its files saved, with the lists of the last one.
    """
    repository, last = Repository(work.installation, work.environment.environment_id), _latest(work)
    site = _describe(work, last if even_if_broken else None)
    previous = last if last and repository.has(last.hash) else None
    commit = _commit(work, repository, site, previous.hash if previous else None)
    with work.reading() as ctx:
        history = hashes_of(ctx, work.environment.environment_id)
    repository.share(history if history[-1:] == [commit] else [*history, commit])
    if previous and commit == previous.hash:
        if previous.folders != site.folders:
            with work.writing() as ctx:
                ctx.db.get_one(Quicksave, previous.quicksave_id).folders = site.folders
        return previous
    contents = repository.children(commit, *(top.encode() for top in TOPS))
    for each in (*site.plugins, *site.themes):
        each.content = entry.object_id if (entry := contents.get(decode_name(each.path))) else ""
    quicksave = Quicksave(
        **site.model_dump(),
        environment_id=work.environment.environment_id,
        hash=commit,
        previous_hash=previous.hash if previous else None,
        core_previous=previous.core if previous else "",
        plugin_count=len(site.plugins),
        theme_count=len(site.themes),
        status=repository.summary(previous.hash if previous else None, commit),
    )
    paths = [encode_name(path) for _, path in repository.changes(previous.hash, commit)] if previous else []
    with work.writing() as ctx:
        ctx.db.add(quicksave)
        if previous:
            ctx.publish(CodeChanged(work.task, previous, quicksave, paths))
    return quicksave


def save_and_sync(work: Work) -> Quicksave | None:
    """After a change, whose outcome a failure here must not hide."""
    quicksave = None
    try:
        quicksave = take_quicksave(work)
        sync_environment(work, None)
    except Cancelled:
        raise
    except SiteError as error:
        work.say(f"The site could not be read afterwards. {error}")
    return quicksave


def _latest(work: Work) -> Quicksave | None:
    with work.reading() as ctx:
        return latest_quicksave(ctx, work.environment.environment_id)


def _describe(work: Work, fallback: Quicksave | None) -> _Description:
    try:
        site = _Description.model_validate(run_php(work.connection, _DESCRIBE, output_limit=2_000_000))
    except StepFailed:
        if fallback is None:
            raise
        return _Description.model_validate(fallback, from_attributes=True)
    except ValidationError:
        site = None
    if site is None or set(site.folders) != set(TOPS):
        raise Failed("The site's answer holds no list of plugins and themes.")
    return site


def _commit(work: Work, repository: Repository, site: _Description, parent: str | None) -> str:
    stored, stamps = (repository.files(parent), repository.stamps(parent)) if parent else ({}, {})
    known: dict[str, dict[str, Known]] = {top: {} for top in (*TOPS, "versions")}
    for name, entry in stored.items():
        top, _, inside = (path := encode_name(name)).partition("/")
        known[top][inside] = Known(stamps.get(path, ""), entry.object_id)
    with scratch_folder(work) as folder:
        sources, seen = _sources(work, site, known, folder)
        commit = repository.commit(sources, parent, stored)
        if commit != parent or seen != stamps:
            repository.note_stamps(commit, seen)
    return commit


def _sources(
    work: Work, site: _Description, known: dict[str, dict[str, Known]], scratch: Path
) -> tuple[dict[bytes, Source | Entry], dict[str, str]]:
    """What the commit is to hold, and each file's stamp."""
    sources: dict[bytes, Source | Entry] = {}
    stamps: dict[str, str] = {}
    empty_folders: list[str] = []
    for top in TOPS:
        folder, is_optional = site.folders[top], top in ("plugins", "mu-plugins")
        pulled = pull(
            work.connection, folder, scratch / top, selection_of(top), known=known[top], may_be_missing=is_optional
        )
        manifest = pulled.manifest
        for path, file in manifest.files.items():
            mode, name = EXECUTABLE if file.mode & 0o100 else FILE, decode_name(whole := f"{top}/{path}")
            is_new = path in pulled.fetched
            sources[name] = Source(mode, scratch / os.fsdecode(name)) if is_new else Entry(mode, file.sha256)
            stamps[whole] = pulled.stamps[path]
        filled = set(map(parent_of, (*manifest.files, *manifest.folders)))
        empty_folders += [f"{top}/{path}" for path in manifest.folders if path not in filled]
        for path in manifest.unreadable[:20]:
            work.say(f"Left out {top}/{path}, which this login may not read.")
    lists = site.model_dump(exclude={kind: {"__all__": {"content"}} for kind in ("plugins", "themes")})
    for kind in ("core", "plugins", "themes"):
        sources[f"versions/{kind}.json".encode()] = Source(FILE, to_json(lists[kind], indent=2) + b"\n")
    sources[EMPTY_FOLDERS] = Source(FILE, to_json(sorted(empty_folders), indent=2) + b"\n")
    return sources, stamps
