from typing import Annotated

from pydantic import BeforeValidator, Field

from siteops_core.base.context import Context
from siteops_core.base.patterns import NoNul, matching
from siteops_core.base.schemas import Moment, NumberAsText
from siteops_core.monitoring.captures.files import image_name
from siteops_core.monitoring.captures.history import newest_first
from siteops_core.monitoring.captures.models import Capture, base_of
from siteops_core.sites.ingest.commands import Answer, Posted, ingest_command
from siteops_core.sites.ingest.site_commands import EnvironmentData, posted_environment
from siteops_core.sites.models import Site

Paths = Annotated[
    list[Annotated[str, Field(max_length=10_000), NoNul]],
    Field(max_length=1000),
    BeforeValidator(lambda paths: [each for each in paths.split(",") if each] if isinstance(paths, str) else paths),
]


class NewCapture(EnvironmentData):
    git_commit: Annotated[str, matching(r"^[0-9A-Za-z]{1,64}$", "must be 1 to 64 letters and digits"), NumberAsText]
    created_at: Moment
    capture_pages: Paths = ["/"]
    captured_pages: Paths | None = None


@ingest_command("new-capture")
def add_capture(ctx: Context, site: Site, data: NewCapture, posted: Posted) -> Answer:
    environment = ctx.locked(posted_environment(ctx, site, posted, data.environment_id))
    history, created_at = newest_first(environment.environment_id), data.created_at.replace(microsecond=0)
    if ctx.db.scalar(history.where(Capture.created_at == created_at, Capture.git_commit == data.git_commit)):
        return Answer(response=f"Already have this capture of {environment.label}.")
    previous = ctx.db.scalar(history.where(Capture.created_at <= created_at).limit(1))
    kept, base = previous.images if previous else {}, base_of(created_at, data.git_commit)
    paths = data.capture_pages or ["/"]
    captured = paths if data.captured_pages is None else data.captured_pages
    images = {path: image_name(path, base) if path in captured else kept.get(path, "") for path in paths}
    ctx.db.add(
        Capture(
            environment_id=environment.environment_id, created_at=created_at, git_commit=data.git_commit, images=images
        )
    )
    environment.screenshot_base = ctx.db.scalars(history.limit(1)).one().base
    return Answer(response=f"Added a capture of {environment.label}.")
