"""Keeps each environment's checksum verdicts, and lists those that failed or could not be had."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.security.checksums.models import Checked, Verdict
from siteops_core.security.checksums.schemas import (
    CoreFailure,
    LastAnswer,
    PluginFailure,
    PluginFailures,
    PluginTotal,
    Standing,
)
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.ingest import DetailsChanged
from siteops_core.wordpress.inventory.places import places_on_page
from siteops_core.wordpress.inventory.verification import Status

NEVER_CHECKED = {"status": Status.UNKNOWN, "reason": "No sync has reported checksums."}


@subscriber
def store_verdicts(ctx: Context, event: DetailsChanged) -> None:
    environment = event.environment
    for checked in (each for each in Checked if each in event.keys):
        details = environment.details[checked]
        details = details if isinstance(details, dict) else {}
        status = Status(details["status"]) if details.get("status") in list(Status) else Status.UNKNOWN
        verdict = ctx.db.get(Verdict, (environment.environment_id, checked))
        verdict = verdict or Verdict(environment_id=environment.environment_id, checked=checked)
        if status is not Status.UNKNOWN:
            verdict.last_answer, verdict.last_answer_at = status, None
        elif verdict.last_answer and verdict.status is not Status.UNKNOWN:
            verdict.last_answer_at = environment.synced_at or now()  # It still tells of the sync before this one.
        if status is not Status.UNKNOWN or verdict.last_answer is not Status.FAIL:
            verdict.details = details
        verdict.status = status
        ctx.db.add(verdict)


def core_failures(ctx: Context, status: Status) -> list[CoreFailure]:
    return [CoreFailure(**at, core_checksum_details=details) for at, details in _standing(ctx, Checked.CORE, status)]


def plugin_failures(ctx: Context, status: Status) -> PluginFailures:
    failures, sites, files = [], set(), Counter[str]()
    for at, details in _standing(ctx, Checked.PLUGINS, status):
        listed = modified if isinstance(modified := details.get("modified"), list) else []
        slugs = Counter(str(each.get("slug", "")) for each in listed if isinstance(each, dict))
        failures.append(
            PluginFailure(
                **at, modified_count=slugs.total(), slugs_affected=sorted(slugs), plugin_checksum_details=details
            )
        )
        files.update(slugs)
        sites.update({(slug, at["site_id"]) for slug in slugs})
    site_counts = Counter(slug for slug, _ in sites)
    totals = [PluginTotal(slug=slug, sites_count=site_counts[slug], files_count=n) for slug, n in files.most_common()]
    return PluginFailures(failures=sorted(failures, key=lambda each: -each["modified_count"]), plugin_totals=totals)


def _standing(ctx: Context, checked: Checked, status: Status) -> Iterator[tuple[Standing, dict[str, Any]]]:
    of_kind = select(Verdict.environment_id).where(Verdict.checked == checked)
    if status is Status.UNKNOWN:
        chosen = of_kind.where(Verdict.status == Status.UNKNOWN)
        is_listed = Environment.environment_id.not_in(of_kind.where(Verdict.status != Status.UNKNOWN))
    else:
        chosen = of_kind.where(Verdict.last_answer == status)
        is_listed = Environment.environment_id.in_(chosen)
    wanted = chosen.add_columns(Verdict.status, Verdict.last_answer, Verdict.last_answer_at, Verdict.details)
    listed = places_on_page(ctx, is_listed)
    shown = wanted.where(Verdict.environment_id.in_(listed)) if ctx.page else wanted
    rows = {row[0]: row[1:] for row in ctx.db.connection().execute(shown).all()}
    moment = now()
    for own_id, place in listed.items():
        current, answer, answered_at, details = rows.get(own_id, (Status.UNKNOWN, None, None, NEVER_CHECKED))
        last = None
        if answered_at:
            age = int((moment - answered_at).total_seconds())
            last = LastAnswer(status=answer, checked_at=as_text(answered_at), age_seconds=age)
        standing = Standing(
            site_id=place.site_id,
            site_name=place.name,
            site_slug=place.site_slug,
            environment=place.environment,
            environment_id=own_id,
            home_url=place.home_url,
            address=place.address,
            username=place.username,
            port=place.port,
            status=current,
            last_answer=last,
        )
        yield standing, details
