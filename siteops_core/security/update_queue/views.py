import re

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.schemas import Queued
from siteops_core.security.update_queue.building import current_queue, newest_offers
from siteops_core.security.update_queue.schemas import Move, Queue
from siteops_core.sites.access import reachable_environments
from siteops_core.updates.one_site_first import start_one_site_first
from siteops_core.updates.operations import update_component
from siteops_core.updates.rollouts.planning import canaries_first
from siteops_core.updates.schemas import VERSION, Release
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import MUST_USE, installs_of
from siteops_core.wordpress.inventory.models import Install
from siteops_core.wordpress.inventory.places import IN_USE
from siteops_core.wordpress.versions import compare


@endpoint("GET", "/update-queue", needs=Right.STAFF)
def show_queue(ctx: Context) -> Queue:
    """The plugins and themes that were outdated or unaudited at the last daily build."""
    return current_queue(ctx)


@endpoint("POST", "/update-queue/run", needs=Right.STAFF)
def run_queue_item(ctx: Context, body: Move) -> Queued:
    """Safely update every older install of one plugin or theme, one site first. Update rules still hold."""
    if not body.slug or "/" in body.slug or body.type not in (ComponentType.PLUGIN, ComponentType.THEME):
        raise _refusal("Send a slug, and a type of plugin or theme.")
    installs = select(Install.environment_id, Install.version, Install.status)
    installs = installs.where(installs_of(body.slug, ComponentType(body.type)), Install.environment_id.in_(IN_USE))
    rows = ctx.db.execute(installs.where(Install.status.not_in([MUST_USE, "dropin"]))).all()
    versions = [body.target] if body.target else _known_versions(ctx, body)
    version = next((each for each in versions if any(compare(row.version, each) < 0 for row in rows)), None)
    if version is None:
        raise _refusal(f"No environment had a version of {body.slug} older than {versions[-1]} at its last sync.")
    behind = {row.environment_id for row in rows if compare(row.version, version) < 0}
    reached = ctx.db.scalars(reachable_environments(ctx.caller))
    inactive = {row.environment_id for row in rows if row.status == "inactive"}
    targets = canaries_first((each for each in reached if each.environment_id in behind), inactive)
    release = Release(type=ComponentType(body.type), slug=body.slug, version=version, package_url=body.package_url)
    return Queued(token=start_one_site_first(ctx, update_component, release, targets).token)


def _known_versions(ctx: Context, move: Move) -> list[str]:
    """What the fleet has tried comes first."""
    items = [each for each in current_queue(ctx).items if (each["type"], each["slug"]) == (move.type, move.slug)]
    listed = [version for each in items for version in (each["steer_to"], each["update_to"])]
    offered = newest_offers(ctx).get((ComponentType(move.type), move.slug), "")
    if versions := [each for each in (*listed, offered) if re.fullmatch(VERSION, each)]:
        return versions
    raise _refusal(f"No newer version of {move.slug} is known. Send a target.")


def _refusal(message: str) -> BadRequest:
    return BadRequest(message, code="invalid_request")
