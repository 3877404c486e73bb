import re

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.schemas import Queued
from siteops_core.jobs.starting import start_job
from siteops_core.security.update_queue.building import current_queue
from siteops_core.security.update_queue.schemas import Move, Queue
from siteops_core.sites.access import reachable_environments
from siteops_core.updates.operations import update_component
from siteops_core.updates.schemas import VERSION, Release
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import MUST_USE, installs_of
from siteops_core.wordpress.inventory.models import Install
from siteops_core.wordpress.versions import compare


@endpoint("GET", "/update-queue", needs=Right.ADMIN)
def show_queue(ctx: Context) -> Queue:
    """The plugins and themes that were outdated or unaudited at the last daily build."""
    return current_queue(ctx)


@endpoint("POST", "/update-queue/run", needs=Right.ADMIN)
def run_queue_item(ctx: Context, body: Move) -> Queued:
    """Safely update every older install of one plugin or theme. Each environment's update rules still hold."""
    if not body.slug or "/" in body.slug or body.type not in (ComponentType.PLUGIN, ComponentType.THEME):
        raise _refusal("Send a slug, and a type of plugin or theme.")
    version = body.target or _steer_to(ctx, body)
    installs = select(Install.environment_id, Install.version).where(installs_of(body.slug, ComponentType(body.type)))
    rows = ctx.db.execute(installs.where(Install.status.not_in([MUST_USE, "dropin"])))
    behind = {environment_id for environment_id, installed in rows if compare(installed, version) < 0}
    targets = [each for each in ctx.db.scalars(reachable_environments(ctx.caller)) if each.environment_id in behind]
    if not targets:
        raise _refusal(f"No environment had a version of {body.slug} older than {version} when it was last synced.")
    release = Release(type=ComponentType(body.type), slug=body.slug, version=version, package_url=body.package_url)
    return Queued(token=start_job(ctx, update_component, release, targets).token)


def _steer_to(ctx: Context, move: Move) -> str:
    for item in current_queue(ctx).items:
        if (item["type"], item["slug"]) == (move.type, move.slug) and re.fullmatch(VERSION, item["steer_to"]):
            return item["steer_to"]
    raise _refusal(f"The queue has no version of {move.slug} that the fleet has tried. Send a target.")


def _refusal(message: str) -> BadRequest:
    return BadRequest(message, code="invalid_request")
