from collections.abc import Sequence

from sqlalchemy import Text, cast, func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, NotFound
from siteops_core.base.paging import on_page
from siteops_core.base.sql_json import json_object
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.base.web.replies import JsonItems
from siteops_core.jobs.commands.schemas import DryRun
from siteops_core.updates.core_runs.models import CoreResult, CoreRun, Triage
from siteops_core.updates.core_runs.running import start_run
from siteops_core.updates.core_runs.schemas import (
    FullRun,
    Group,
    NewRun,
    ResultRecord,
    ResultsQuery,
    RunRecord,
    RunsQuery,
    RunStarted,
    Triaged,
)


@finder("core_update_run_id")
def find_run(ctx: Context, lookup: Lookup) -> CoreRun:
    if ctx.caller.has_all_sites and (run := ctx.db.get(CoreRun, lookup.id)):
        return run
    raise NotFound(f"There is no core update run {lookup.id}.")


@finder("core_update_result_id")
def find_result(ctx: Context, lookup: Lookup) -> CoreResult:
    if ctx.caller.has_all_sites and (result := ctx.db.get(CoreResult, lookup.id)):
        return result
    raise NotFound(f"There is no core update result {lookup.id}.")


@endpoint("POST", "/core-update-runs", needs=Right.STAFF)
def start_core_run(ctx: Context, body: NewRun) -> RunStarted | DryRun:
    """Update WordPress across the fleet. Each site is checked, and is put back if the update breaks it."""
    return start_run(ctx, body)


# Described as a sequence, since it has its own page size, and a list would be paged again.
@endpoint("GET", "/core-update-runs", needs=Right.STAFF, described_as=Sequence[RunRecord])
def list_runs(ctx: Context, query: RunsQuery) -> list[RunRecord]:
    """The runs, newest first."""
    size = min(query.per_page, 50)
    wanted = select(CoreRun).order_by(CoreRun.core_update_run_id.desc()).offset((query.page - 1) * size).limit(size)
    return [RunRecord.model_validate(each) for each in ctx.db.scalars(wanted)]


@endpoint("GET", "/core-update-runs/{core_update_run_id}", needs=Right.STAFF)
def show_run(ctx: Context, run: CoreRun) -> FullRun:
    """A run, with its groups."""
    return FullRun.model_validate(run).model_copy(update={"groups": list_groups(ctx, run)})


@endpoint("GET", "/core-update-runs/{core_update_run_id}/groups", needs=Right.STAFF)
def list_groups(ctx: Context, run: CoreRun) -> list[Group]:
    """The number of sites with each outcome, the largest group first."""
    group, n = (CoreResult.error_class, CoreResult.result), func.count().label("n")
    counted = select(*group, n).where(CoreResult.core_update_run_id == run.core_update_run_id).group_by(*group)
    return [Group.model_validate(row) for row in ctx.db.execute(counted.order_by(n.desc(), *group))]


@endpoint("GET", "/core-update-runs/{core_update_run_id}/results", needs=Right.STAFF, described_as=list[ResultRecord])
def list_results(ctx: Context, run: CoreRun, query: ResultsQuery) -> JsonItems:
    """Each site's result, failures first."""
    chosen = {name: value for name, value in query.model_dump().items() if value}
    fields = json_object(**{each.name: each for each in CoreResult.__table__.columns}, url=CoreResult.home_url)
    wanted = select(cast(fields, Text)).where(
        CoreResult.core_update_run_id == run.core_update_run_id,
        *(getattr(CoreResult, name) == value for name, value in chosen.items()),
    )
    in_order = wanted.order_by(CoreResult.result, CoreResult.site, CoreResult.core_update_result_id)
    return JsonItems(ctx.db.connection().scalars(on_page(ctx, in_order)).all())


@endpoint("PUT", "/core-update-results/{core_update_result_id}", needs=Right.STAFF)
def triage_result(result: CoreResult, body: Triaged) -> ResultRecord:
    """Set a result's status or notes."""
    if body.status not in (None, *Triage) or (body.status is None and body.notes is None):
        raise BadRequest(f"Send notes, or a status that is one of {', '.join(Triage)}.", code="invalid")
    result.status = Triage(body.status or result.status)
    result.notes = result.notes if body.notes is None else body.notes
    return ResultRecord.model_validate(vars(result) | {"url": result.home_url})
