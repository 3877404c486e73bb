from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from siteops_core.base.schemas import Input, Line, Reply


class PerformanceSwitch(Input):
    enabled: bool


class Switched(Reply):
    status: Literal["success"] = "success"
    action: Literal["activate", "deactivate"]


class SeriesQuery(Input):
    hours: Annotated[int, Field(ge=0, le=1_000_000), BeforeValidator(lambda hours: hours or 0)] = 0
    """How far to look back; 0 for everything."""
    format: Line = ""
    """`raw` for single samples."""


class BucketedSeries(Reply):
    labels: list[str]
    """The start of each bucket that has samples, in UTC. The other arrays run parallel to it."""
    db_avg: list[float | None]
    db_max: list[int | None]
    load_avg: list[float | None]
    load_max: list[float | None]
    response_avg: list[float | None]
    response_max: list[float | None]
    workers_avg: list[float | None]
    workers_max: list[int | None]
    total_samples: int
    total_days: float
    total_timeouts: int
    peak_db: int | None
    peak_load: float | None
    avg_response: float | None
    peak_workers: int | None
    max_workers: int | None
    bucket_label: str


class SampleRecord(Reply):
    time: datetime
    db: int | None
    load: float | None
    code: int | None
    """The home page's status; 0 if it did not answer in time."""
    resp: float | None
    """Seconds."""
    workers: int | None
    max_workers: int | None


class RawSeries(Reply):
    samples: list[SampleRecord]
    max_workers: int | None
