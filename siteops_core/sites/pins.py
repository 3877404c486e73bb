"""The environments that a user keeps at hand."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, invalid_input
from siteops_core.base.known_fields import FromClient
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.users.preferences import prefer
from siteops_core.organization.users.schemas import (
    Pin,
    Pinned,
)
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import Environment

_PINS: TypeAdapter[list[Pin]] = TypeAdapter(Annotated[list[Pin], Field(max_length=500)])


@endpoint("POST", "/me/pins", needs=Right.LOGIN)
def save_pins(ctx: Context, body: Any) -> Pinned:
    """Replace one's pinned environments with a list of `{site_id, environment_id}`. Those out of reach are dropped."""
    try:
        sent = _PINS.validate_python(body, context=FromClient())
    except ValidationError as error:
        said = "Send a list of at most 500 {site_id, environment_id}."
        raise BadRequest(said, code="invalid_data", errors=invalid_input(error).errors) from None
    wanted = dict.fromkeys((pin.site_id, pin.environment_id) for pin in sent)
    named = Environment.environment_id.in_([environment_id for _, environment_id in wanted])
    in_reach = ctx.db.scalars(reachable_environments(ctx.caller).where(named))
    allowed = {(each.site_id, each.environment_id) for each in in_reach}
    pins = [Pin(site_id=pair[0], environment_id=pair[1]) for pair in wanted if pair in allowed]
    prefer(ctx, ctx.caller.user_id, pins=[pin.model_dump() for pin in pins])
    return Pinned(pins=pins)
