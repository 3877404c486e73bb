from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from siteops_core.base.schemas import Id, Input, OneOrMany, Reply, if_given
from siteops_core.jobs.models import JobStatus


class Waitable(Input):
    """The base of a body that starts a job."""

    in_background: Annotated[bool, BeforeValidator(lambda value: value or False)] = Field(default=False, alias="async")
    """Reply with a token at once, and do not wait for the job."""


class Queued(Reply):
    status: Literal["queued"] = "queued"
    token: str


class TargetResult(Reply):
    site_id: int | None
    environment_id: int | None
    ok: bool
    exit_code: int | None
    error: str | None
    report: dict[str, Any] | None = if_given()
    """What a restore, a copy or a move did, and what it left."""


class JobState(Reply):
    status: JobStatus
    token: str
    job_id: int
    progress: dict[str, Any] | None = if_given()
    response: str | None = if_given()
    """With one target, exactly its output. With several, each part has a heading."""
    ok: bool | None = if_given()
    results: list[TargetResult] | None = if_given()


class TaskChoice(Input):
    task_ids: Annotated[list[Id], Field(max_length=200), OneOrMany] | None = None
    """Only these tasks, each with its output."""


class TaskRecord(TargetResult):
    """A job's work on one environment. `ok` is false until it is done."""

    task_id: int
    job_id: int
    name: str
    state: Literal["waiting", "running", "done"]
    output: str | None = if_given()
