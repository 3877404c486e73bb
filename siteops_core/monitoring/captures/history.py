"""An environment's captures, as clients and reports see them."""

from contextlib import suppress
from urllib.parse import quote

from sqlalchemy import ColumnElement, Select, bindparam, func, select

from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStore
from siteops_core.base.paging import on_page
from siteops_core.base.stored_values import api_url
from siteops_core.monitoring.captures.files import THUMBNAIL_WIDTHS, file_key, thumbnail_name
from siteops_core.monitoring.captures.models import Capture
from siteops_core.monitoring.captures.schemas import CapturedPage, CaptureRecord
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.replies import Screenshots
from siteops_core.sites.showing import Fields, capture_fields

_COUNT = select(func.count()).where(Capture.environment_id == Environment.environment_id).scalar_subquery()
_COUNTS = select(Environment.environment_id, Environment.environment, Environment.screenshot_base, _COUNT).where(
    Environment.site_id == bindparam("site_id")
)


def newest_first(environment_id: int) -> Select[Capture]:
    own = select(Capture).where(Capture.environment_id == environment_id)
    return own.order_by(Capture.created_at.desc(), Capture.capture_id.desc())


def captures_of(ctx: Context, environment: Environment, *conditions: ColumnElement[bool]) -> list[CaptureRecord]:
    folder = f"{_base_url(ctx, environment.site, environment.environment)}/captures/"
    return [
        CaptureRecord(
            capture_id=capture.capture_id,
            site_id=environment.site_id,
            environment_id=environment.environment_id,
            created_at=capture.created_at,
            created_at_friendly=f"{capture.created_at:%a, %b %d %Y, %H:%M} UTC",
            git_commit=capture.git_commit,
            image_base_url=folder,
            pages=[
                CapturedPage(name=path, image=image, image_url=image and folder + quote(image, safe=""))
                for path, image in capture.images.items()
            ],
        )
        for capture in ctx.db.scalars(on_page(ctx, newest_first(environment.environment_id).where(*conditions)))
    ]


def stored_image(store: FileStore, environment_id: int, name: str) -> bytes | None:
    """A page's image or a thumbnail, for where a link that needs a login is of no use."""
    with suppress(FileNotFoundError):
        if name:
            with store.open(file_key(environment_id, name)) as file:
                return file.read()
    return None


def _base_url(ctx: Context, site: Site, environment: str) -> str:
    return api_url(ctx, f"/uploads/{site.site}_{site.site_id}/{environment.lower()}")


@capture_fields.answer
def show_captures(ctx: Context, site: Site) -> Fields:
    fields: dict[int, dict[str, object]] = {}
    for environment_id, name, base, captures in ctx.db.connection().execute(_COUNTS, {"site_id": site.site_id}).all():
        fields[environment_id] = {"captures": captures}
        if base:
            folder = f"{_base_url(ctx, site, name)}/screenshots/"
            small, large = (folder + thumbnail_name(base, width) for width in THUMBNAIL_WIDTHS)
            fields[environment_id]["screenshots"] = Screenshots(small=small, large=large)
    return fields
