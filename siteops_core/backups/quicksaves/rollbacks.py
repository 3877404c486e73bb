"""Putting a plugin, a theme, a file, core or all of them back as they were in a quicksave."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from siteops_core.backups.places import scratch_folder
from siteops_core.backups.quicksaves.contents import EMPTY_FOLDERS, TOPS, selection_of
from siteops_core.backups.quicksaves.differences import only_target
from siteops_core.backups.quicksaves.history import find_quicksave, latest_quicksave, previous_quicksave, saved
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.repository import EXECUTABLE, Repository
from siteops_core.backups.quicksaves.schemas import AddonOfCommit, FileOfCommit, OfCommit, RollbackChoice
from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import SiteConnection
from siteops_core.sites.models import Environment
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.front_page import FrontPage
from siteops_core.wordpress.text import decode_name, encode_name
from siteops_core.wordpress.transfer.pushing import Changes, compare_files, uploaded
from siteops_core.wordpress.transfer.trees import is_within, local_path, on_local_disk


class Rollback(BaseModel):
    hash: str
    path: str
    """In the quicksave. Empty for everything."""


@site_command("rollback")
def start_addon_rollback(ctx: Context, targets: Sequence[Environment], inputs: AddonOfCommit) -> Job:
    """Put the plugin or theme `value` back as it was in the quicksave `commit`."""
    choice = RollbackChoice(type=inputs.addon_type, value=inputs.value, version=inputs.version)
    return start_rollback(ctx, only_target(targets), inputs.commit, choice)


@site_command("quicksave_rollback")
def start_whole_rollback(ctx: Context, targets: Sequence[Environment], inputs: OfCommit) -> Job:
    """Put all plugins and themes back as they were in the quicksave `commit`."""
    return start_rollback(ctx, only_target(targets), inputs.commit, RollbackChoice(type="all", version=inputs.version))


@site_command("quicksave_file_restore")
def start_file_rollback(ctx: Context, targets: Sequence[Environment], inputs: FileOfCommit) -> Job:
    """Put the file `value` back as it was in the quicksave `commit`."""
    choice = RollbackChoice(type="file", value=inputs.value, version=inputs.version)
    return start_rollback(ctx, only_target(targets), inputs.commit, choice)


def start_rollback(ctx: Context, environment: Environment, commit: str, choice: RollbackChoice) -> Job:
    named = find_quicksave(ctx, environment.environment_id, commit)
    wanted = named if choice.version == "this" else previous_quicksave(ctx, named)
    if wanted is None:
        raise NotFound("This is the first quicksave, so there is no previous one.")
    return start_job(ctx, roll_back, Rollback(hash=wanted.hash, path=_path(choice, wanted, named)), [environment])


def _path(choice: RollbackChoice, *quicksaves: Quicksave) -> str:
    if choice.type in ("all", "core"):
        return "" if choice.type == "all" else "core"
    if choice.type == "file":
        top, _, inside = choice.value.partition("/")
        if top not in TOPS or not inside or not selection_of(top).holds(inside):
            raise Invalid("value", f"must be a file that quicksaves keep, under {', '.join(TOPS)}")
        return choice.value
    for quicksave in quicksaves:
        if found := saved(quicksave, choice.type).get(choice.value):
            return found.path
    raise NotFound(f"The quicksave has no {choice.type} {choice.value[:100]}.")


@operation("rollback", lane=Lane.COMMAND, repeatable=True)
def roll_back(work: Work, rollback: Rollback) -> None:
    environment, what = work.environment, rollback.path or "core, themes and plugins"
    with work.reading() as ctx:
        wanted = find_quicksave(ctx, environment.environment_id, rollback.hash)
    undo_point = take_quicksave(work, even_if_broken=True)
    work.say(f"To undo this, roll back to quicksave {undo_point.hash}.")
    repository, path = Repository(work.installation, environment.environment_id), decode_name(rollback.path)
    if path and not (repository.files(wanted.hash, path) or repository.files(undo_point.hash, path)):
        raise Failed(f"Neither the quicksave nor the site has {rollback.path}.", code="not_found")
    page = FrontPage(work, environment.home_url)
    changes = put_back(work, work.connection, wanted, rollback.path)
    written, removed = sum(len(each.written) for each in changes), sum(len(each.removed) for each in changes)
    work.say(f"Rolled back {what} to quicksave {wanted.hash}: {written} files written, {removed} paths removed.")
    for left in [path for each in changes for path in each.left_behind_links][:20]:
        work.say(f"Left {left} in place, as it lies behind a link.")
    with work.writing() as ctx:
        said = f"Rolled back {what} on {environment.label}"
        record(ctx, environment.site.subject, Action.RESTORED, said, hash=wanted.hash, undo=undo_point.hash)
    purge_caches(work)
    save_and_sync(work)
    if page.works and (problem := page.look_again()):
        work.say(f"The files are in place, but the front page no longer works. {problem}")


def put_back(work: Work, connection: SiteConnection, quicksave: Quicksave, path: str) -> list[Changes]:
    """Make `path` on the site what it is in the quicksave. WordPress is not loaded, so it may be broken."""
    repository = Repository(work.installation, quicksave.environment_id)
    with work.reading() as ctx:
        folders = (latest_quicksave(ctx, quicksave.environment_id) or quicksave).folders
    named_top, _, inside = path.partition("/")
    if named_top not in ("", *TOPS) or (path.endswith("/") or inside in (".", "..")):
        raise Failed(f"{path} is not a path in a quicksave.")
    steady = work.connect(quicksave.environment_id, cancellable=False)
    with scratch_folder(work) as scratch, ExitStack() as stack:
        _export(repository, quicksave.hash, path, scratch)
        staged = []
        for top in [named_top] if path else TOPS:
            selection = replace(selection_of(top), include=(inside,)) if inside else selection_of(top)
            upload = compare_files(connection, scratch / top, folders[top], selection)
            staged.append(stack.enter_context(uploaded(connection, upload, steady)))
        for each in staged:
            each.apply(steady)
    return [each.changes for each in staged]


def _export(repository: Repository, commit: str, path: str, tree: Path) -> None:
    files = repository.files(commit)
    with on_local_disk(), repository.reader() as reader:
        empty_folders = json.loads(b"".join(reader.read(files[EMPTY_FOLDERS])))
        for folder in (*TOPS, *(each for each in empty_folders if is_within(each, path))):
            local_path(tree, folder).mkdir(parents=True, exist_ok=True)
        for name, entry in files.items():
            if is_within(text := encode_name(name), path):
                file = local_path(tree, text)
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("wb") as content:
                    content.writelines(reader.read(entry))
                file.chmod(0o700 if entry.mode == EXECUTABLE else 0o600)
