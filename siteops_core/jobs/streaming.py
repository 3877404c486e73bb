"""A job as a sequence of events, from its beginning to its end."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json
from sqlalchemy import select

from siteops_core.base.installation import Installation
from siteops_core.jobs.models import Job, JobStatus, Output, Task
from siteops_core.jobs.results import job_state
from siteops_core.jobs.watching import Watcher

QUIET_SECONDS = 10
Event = dict[str, Any]


class JobEvents:
    """Iterates as Server-Sent Events. It is a class because a generator that never starts is never told to close."""

    def __init__(self, installation: Installation, job: Job) -> None:
        self._installation = installation
        self._watch = installation.part(Watcher).watch(job)
        self._last_output_id = 0
        self._progress: object = object()

    def __iter__(self) -> Iterator[bytes]:
        for event in self.events():
            # Writing a comment keeps proxies from hanging up, and shows when the client has gone.
            yield b"data: %b\n\n" % to_json(event) if event else b":\n\n"

    def events(self) -> Iterator[Event | None]:
        """None stands for a quiet while."""
        while True:
            news = self._news()
            yield from news
            if news and news[-1]["status"] != JobStatus.STARTED:
                return
            while not self._watch.wait(QUIET_SECONDS):
                yield None

    def close(self) -> None:
        self._watch.close()

    def _news(self) -> list[Event]:
        with self._installation.reading() as ctx:
            # The job is read first, so that no output can come after the event that ends it.
            job = ctx.db.get_one(Job, self._watch.job_id)
            news: list[Event] = []
            if job.progress != self._progress:
                self._progress = job.progress
                news.append({"status": JobStatus.STARTED} | ({"progress": job.progress} if job.progress else {}))
            printed = select(Output.output_id, Output.text, Task.environment_id).join(Task).order_by(Output.output_id)
            unseen = printed.where(Output.job_id == job.job_id, Output.output_id > self._last_output_id)
            for output_id, text, environment_id in ctx.db.execute(unseen):
                self._last_output_id = output_id
                news.append({"status": JobStatus.STARTED, "output": text, "environment_id": environment_id})
            if job.status is not JobStatus.STARTED:
                news.append(job_state(ctx, job).model_dump())
            return news
