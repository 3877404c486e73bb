"""Asks a site what its own updaters offer, and keeps the answer."""

import re
from typing import Any

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.jobs.work import Work
from siteops_core.sdk import Cancelled, SiteError
from siteops_core.sites.models import Environment
from siteops_core.updates.models import Offer, Survey
from siteops_core.updates.rules import NO_PACKAGE
from siteops_core.updates.schemas import CORE_SLUG, VERSION
from siteops_core.updates.upgrader import Installed, survey
from siteops_core.wordpress.components import LISTED, UPDATABLE, ComponentType
from siteops_core.wordpress.inventory.operations import after_sync

MOST_OFFERS = 500
Key = tuple[ComponentType, str, str]


@after_sync
def ask_after_sync(work: Work, data: dict[str, Any]) -> None:
    """The plugins must run for this, so it comes after the inventory is stored, and cannot fail the sync."""
    listed = {(kind, each["name"], each["version"]) for name, kind in LISTED.items() for each in data.get(name, ())}
    ask_for_offers(work, listed | {(ComponentType.CORE, CORE_SLUG, data.get("core", ""))})


def ask_for_offers(work: Work, installed: set[Key] | None = None) -> str:
    """Returns why the answer is incomplete, if it is. Earlier offers then stay, for what is still `installed`."""
    try:
        answer = survey(work.connection, list(UPDATABLE))
        components, unanswered, error = answer.components, answer.unanswered, could_not_check(answer.unanswered)
        installed = {(each.type, each.slug, each.version) for each in components}
    except Cancelled:
        raise
    except SiteError as failure:
        components, unanswered, error = [], list(UPDATABLE), f"Could not check for updates. {failure}"
    with work.writing() as ctx:
        if environment := ctx.db.get(Environment, work.environment.environment_id):
            _store(ctx, ctx.locked(environment), components, unanswered, installed)
            ctx.db.merge(Survey(environment_id=environment.environment_id, asked_at=now(), error=error))
    return error


def could_not_check(kinds: list[ComponentType]) -> str:
    return f"Could not check for {', '.join(kinds)} updates: wordpress.org did not answer the site." if kinds else ""


def _store(
    ctx: Context,
    environment: Environment,
    components: list[Installed],
    unanswered: list[ComponentType],
    installed: set[Key] | None,
) -> None:
    offers = [(each, version) for each in components for version in each.newer_versions if _is_sound(each, version)]
    offered = {(each.type, each.slug, version): each for each, version in offers[:MOST_OFFERS]}
    rows: dict[Key, Offer] = {}
    for row in ctx.db.scalars(select(Offer).filter_by(environment_id=environment.environment_id)).all():
        may_stand = row.type in unanswered and (installed is None or (row.type, row.slug, row.installed) in installed)
        if (key := (row.type, row.slug, row.version)) in offered or may_stand:
            rows[key] = row
        else:
            ctx.db.delete(row)
    for key, each in offered.items():
        if (offer := rows.get(key)) is None:
            release = dict(zip(("type", "slug", "version"), key, strict=True))
            seen_at = ctx.db.scalar(select(Offer.seen_at).filter_by(**release).limit(1)) or now()
            offer = Offer(**release, environment_id=environment.environment_id, seen_at=seen_at)
        offer.installed, offer.title = each.version, each.title[:100] or each.slug
        offer.obstacle = (each.obstacle or each.unmet_need)[:200] if each.has_package else NO_PACKAGE
        ctx.db.add(offer)


def _is_sound(component: Installed, version: str) -> bool:
    is_named = component.slug == CORE_SLUG if component.type is ComponentType.CORE else 0 < len(component.slug) <= 200
    return is_named and "/" not in component.slug and len(component.version) <= 64 and bool(re.match(VERSION, version))
