from collections import Counter

from sqlalchemy import insert

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.sites.ingest.commands import Answer, ingest_command
from siteops_core.sites.models import PRODUCTION
from siteops_core.updates.core_runs.models import CoreResult, CoreRun, RunStatus
from siteops_core.updates.core_runs.results import counted_as, name_in_runs, result_row
from siteops_core.updates.core_runs.schemas import PostedRun
from siteops_core.wordpress.inventory.places import places


@ingest_command("core-update-run")
def store_run(ctx: Context, data: PostedRun) -> Answer:
    if not data.model_fields_set & PostedRun.model_fields.keys():
        raise Invalid("data", "must describe a run")
    counts = Counter[str](map(counted_as, data.results))
    given = {**counts, "total": len(data.results), **data.counts.model_dump(exclude_none=True)}
    run = CoreRun(
        **data.model_dump(include={"target", "flags", "version_requested", "version_resolved", "parallel"}),
        **{name if name == "total" else f"{name}_count": count for name, count in given.items()},
        status=RunStatus.COMPLETED,
        duration_seconds=round(data.duration_seconds),
    )
    ctx.db.add(run)
    ctx.db.flush()
    known = places(ctx).values()
    named = {each.site_slug: each for each in known if each.environment == PRODUCTION}
    named |= {name_in_runs(each): each for each in known}
    if rows := [result_row(run, each, named.get(each.site.strip().lower())) for each in data.results]:
        ctx.db.connection().execute(insert(CoreResult), rows)
    return Answer(response="Stored the core update run.", run_id=run.core_update_run_id, inserted=len(rows))
