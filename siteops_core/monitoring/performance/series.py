"""Turns samples into series. The database does the arithmetic, since a month is 86,400 rows."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Float, cast, func, literal_column, select

from siteops_core.base.clock import as_text, as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.monitoring.performance.models import Sample
from siteops_core.monitoring.performance.schemas import BucketedSeries, RawSeries, SampleRecord

HOUR, DAY = 3600, 86_400
MOST_RAW_SAMPLES = 500
_BUCKETS = ((DAY, 300, "5-min"), (3 * DAY, 900, "15-min"), (14 * DAY, HOUR, "1-hour"), (math.inf, 4 * HOUR, "4-hour"))
"""The longest span, the seconds and the label of each size."""
_MEASURES = {"db": Sample.db, "load": Sample.load, "response": Sample.resp, "workers": Sample.workers}


def bucketed_series(ctx: Context, environment_id: int, hours: int) -> BucketedSeries:
    chosen = _chosen(environment_id, hours)
    totals = _totals(ctx, chosen)
    span = totals.last - totals.first
    seconds, label = next((seconds, label) for longest, seconds, label in _BUCKETS if span <= longest)
    start = Sample.time - Sample.time % literal_column(str(seconds))
    figures = [_average(column).label(f"{name}_avg") for name, column in _MEASURES.items()]
    figures += [func.max(column).label(f"{name}_max") for name, column in _MEASURES.items()]
    rows = ctx.db.execute(select(start, *figures).where(chosen).group_by(start).order_by(start)).all()
    series = {each.name: [_rounded(row[place]) for row in rows] for place, each in enumerate(figures, 1)}
    return BucketedSeries(
        **series,
        labels=[as_text(datetime.fromtimestamp(row[0], UTC)) for row in rows],
        total_samples=totals.samples,
        total_days=round(span / DAY, 1),
        total_timeouts=totals.timeouts,
        peak_db=_peak(series["db_max"]),
        peak_load=_peak(series["load_max"]),
        peak_workers=_peak(series["workers_max"]),
        avg_response=_rounded(totals.response),
        max_workers=totals.max_workers,
        bucket_label=label,
    )


def raw_series(ctx: Context, environment_id: int, hours: int) -> RawSeries:
    """Thinning keeps the worst sample of each run, so that no timeout or spike is hidden."""
    chosen = _chosen(environment_id, hours)
    totals = _totals(ctx, chosen)
    run = (func.row_number().over(order_by=Sample.time) - 1) // math.ceil(totals.samples / MOST_RAW_SAMPLES)
    runs = select(Sample, run.label("run")).where(chosen).subquery()
    worst_first = ((func.coalesce(runs.c.code, 1) == 0).desc(), func.coalesce(runs.c.resp, 0).desc(), runs.c.time)
    ranked = select(
        runs, func.row_number().over(partition_by=runs.c.run, order_by=worst_first).label("place")
    ).subquery()
    rows = ctx.db.execute(select(ranked).where(ranked.c.place == 1).order_by(ranked.c.time))
    return RawSeries(samples=[SampleRecord.model_validate(row) for row in rows], max_workers=totals.max_workers)


def _chosen(environment_id: int, hours: int) -> ColumnElement[bool]:
    return (Sample.environment_id == environment_id) & (Sample.time >= (as_unix(now()) - hours * HOUR if hours else 0))


def _totals(ctx: Context, chosen: ColumnElement[bool]) -> Any:
    totals = select(
        func.count().label("samples"),
        func.count().filter(Sample.code == 0).label("timeouts"),
        func.min(Sample.time).label("first"),
        func.max(Sample.time).label("last"),
        _average(Sample.resp).label("response"),
        func.max(Sample.max_workers).label("max_workers"),
    )
    if not (found := ctx.db.execute(totals.where(chosen)).one()).samples:
        raise NotFound("There are no samples. With the performance monitor on, one comes every 30 s.", code="no_data")
    return found


def _average(column: Any) -> ColumnElement[Any]:
    return cast(func.avg(column), Float)


def _rounded(figure: Any) -> Any:
    return None if figure is None else round(figure, 3)


def _peak(figures: Sequence[Any]) -> Any:
    return max((figure for figure in figures if figure is not None), default=None)
