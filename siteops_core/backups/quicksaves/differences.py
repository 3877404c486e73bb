"""What changed in a quicksave, read from git by the worker that keeps it."""

import html
from collections.abc import Sequence

from pydantic import BaseModel

from siteops_core.backups.quicksaves.history import find_quicksave
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.repository import Repository
from siteops_core.backups.quicksaves.schemas import FileOfCommit, HashAsValue
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.text import storable
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.sites.models import Environment
from siteops_core.wordpress.text import decode_name, encode_name


class Question(BaseModel):
    before: str | None
    after: str
    path: str
    prints: bool
    """The answer goes to the job's output, for a command, and not to its result."""


def question(quicksave: Quicksave, path: str, *, prints: bool = False) -> Question:
    return Question(before=quicksave.previous_hash, after=quicksave.hash, path=path, prints=prints)


def only_target(targets: Sequence[Environment]) -> Environment:
    if len(targets) > 1:
        raise Invalid("post_id", "a quicksave belongs to one environment, so name just that one")
    return targets[0]


@site_command("view_quicksave_changes", raw=True)
def start_listing_changes(ctx: Context, targets: Sequence[Environment], inputs: HashAsValue) -> Job:
    """List what changed in the quicksave whose hash is `value`."""
    quicksave = find_quicksave(ctx, only_target(targets).environment_id, inputs.value)
    return start_job(ctx, changed_files, question(quicksave, "", prints=True), targets)


@site_command("quicksave_file_diff", raw=True)
def start_file_diff(ctx: Context, targets: Sequence[Environment], inputs: FileOfCommit) -> Job:
    """Show how the file `value` changed in the quicksave `commit`."""
    quicksave = find_quicksave(ctx, only_target(targets).environment_id, inputs.commit)
    return start_job(ctx, file_diff, question(quicksave, inputs.value, prints=True), targets)


@operation("quicksave-changes", lane=Lane.LOOKUP, locks=[], repeatable=True)
def changed_files(work: Work, asked: Question) -> str:
    changes = Repository(work.installation, work.environment.environment_id).changes(asked.before, asked.after)
    # A line break in a file's name must not read as another change.
    paths = [(kind, encode_name(path).replace("\n", "\\n")) for kind, path in changes]
    return _answer(work, asked, "".join(f"{kind}\t{path}\n" for kind, path in paths if asked.path in path))


@operation("quicksave-diff", lane=Lane.LOOKUP, locks=[], repeatable=True)
def file_diff(work: Work, asked: Question) -> str:
    repository = Repository(work.installation, work.environment.environment_id)
    patch = repository.difference(asked.before, asked.after, decode_name(asked.path))
    return _answer(work, asked, html.escape(storable(patch.decode(errors="replace"))))


def _answer(work: Work, asked: Question, text: str) -> str:
    if asked.prints:
        work.write(text)
    return "" if asked.prints else text
