from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStore
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.schemas import Queued
from siteops_core.jobs.starting import start_job
from siteops_core.monitoring.captures.files import file_key
from siteops_core.monitoring.captures.history import captures_of
from siteops_core.monitoring.captures.operations import capture_environment
from siteops_core.monitoring.captures.pages import choose_pages
from siteops_core.monitoring.captures.schemas import CaptureChoices, CaptureRecord
from siteops_core.sites.models import Environment
from siteops_core.sites.versions import editable_site


@endpoint(
    "POST",
    "/sites/{site_id}/{environment}/captures",
    needs=Right.SITES,
    versioned=editable_site,
    refusal="token_invalid",
)
def choose_capture_pages(ctx: Context, environment: Environment, body: CaptureChoices) -> list[CaptureRecord]:
    """Choose the pages to capture, and the basic authentication in front of them."""
    choose_pages(ctx, environment, body)
    return captures_of(ctx, environment)


@endpoint("GET", "/sites/{site_id}/{environment}/captures/new", needs=Right.SITES, writes=True, refusal="token_invalid")
def start_capture(ctx: Context, environment: Environment) -> Queued:
    """Capture the pages now."""
    return Queued(token=start_job(ctx, capture_environment, False, [environment]).token)


@endpoint("GET", "/site/{site_id}/{environment}/captures", needs=Right.SITES, refusal="token_invalid")
def list_captures(ctx: Context, environment: Environment) -> list[CaptureRecord]:
    """The environment's captures, newest first."""
    return captures_of(ctx, environment)


@endpoint(
    "GET",
    "/uploads/{folder_slug}_{site_id}/{environment}/{image_kind}/{image}",
    needs=Right.SITES,
    patterns={"image_kind": "captures|screenshots"},
    media_type="image/jpeg",
)
def show_capture_image(
    ctx: Context, environment: Environment, folder_slug: str, image_kind: str, image: str
) -> Response:
    """A page's image under `captures`, or a thumbnail under `screenshots`."""
    del folder_slug, image_kind  # Clients build these URLs. The id and the name say all, and outlast a new slug.
    response = ctx.installation.part(FileStore).reply(file_key(environment.environment_id, image), "image/jpeg")
    response.headers["Cache-Control"] = "private, max-age=86400"
    return response
