"""The handbook."""

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.markdown import as_html
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.sites.timeline.models import Process
from siteops_core.sites.timeline.replies import ProcessPage, ProcessRow
from siteops_core.sites.timeline.schemas import NewProcess, ProcessChange

REPEATS = {
    "as-needed": "As needed",
    "1-daily": "Daily",
    "2-weekly": "Weekly",
    "3-monthly": "Monthly",
    "4-yearly": "Yearly",
}


@finder("process_id")
def find_process(ctx: Context, lookup: Lookup) -> Process:
    if ctx.caller.has_all_sites and (process := ctx.db.get(Process, lookup.id)):
        return process
    raise NotFound("There is no such process.")


@endpoint("GET", "/processes", needs=Right.STAFF)
def list_processes(ctx: Context) -> list[ProcessRow]:
    """The handbook's processes by name, with `repeat_interval` as a label."""
    return [
        ProcessRow.model_validate(each).model_copy(update={"repeat_interval": REPEATS[each.repeat_interval]})
        for each in ctx.db.scalars(select(Process).order_by(func.lower(Process.name)))
    ]


@endpoint("POST", "/processes", needs=Right.STAFF)
def create_process(ctx: Context, body: NewProcess) -> ProcessRow:
    """Add a process to the handbook."""
    ctx.db.add(process := Process(user_id=ctx.caller.user_id, **body.model_dump()))
    ctx.db.flush()
    return ProcessRow.model_validate(process)


@endpoint("GET", "/processes/{process_id}", needs=Right.STAFF)
def get_process(process: Process) -> ProcessPage:
    """A process, ready to show."""
    shown = {"description": as_html(process.description), "repeat": REPEATS[process.repeat_interval]}
    return ProcessPage.model_validate(vars(process) | shown)


@endpoint("GET", "/processes/{process_id}/raw", needs=Right.STAFF)
def get_raw_process(process: Process) -> ProcessRow:
    """A process, ready to edit."""
    return ProcessRow.model_validate(process)


@endpoint("PUT", "/processes/{process_id}", needs=Right.STAFF)
def update_process(ctx: Context, process: Process, body: ProcessChange) -> ProcessRow:
    """Change a process. Fields that are left out stay as they are."""
    for name, value in body.sent().items():
        setattr(process, name, value)
    ctx.db.flush()
    return ProcessRow.model_validate(process)
