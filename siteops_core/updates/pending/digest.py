"""One mail a day on what was updated, and on what waits for a person."""

from datetime import timedelta

from sqlalchemy import func, select

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.mail.composing import Button
from siteops_core.base.recurring import recurring
from siteops_core.base.stored_values import public_url
from siteops_core.organization.users.operator import alert_operator
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.pending.listing import Entry, entries_of, needs_a_person
from siteops_core.updates.pending.schemas import Blocker, State
from siteops_core.updates.pending.standing import Standing

EVERY = timedelta(days=1)
MOST_LISTED = 50


@recurring("update-digest", every=EVERY)
def send_digest(installation: Installation) -> None:
    """Mail the operator the day's updates, and what is held or stuck. A day with neither sends nothing."""
    with installation.reading() as ctx:
        entries = entries_of(ctx, Standing(ctx))
        group = (Update.status, Update.slug, Update.version)
        counted = select(*group, func.count()).join(UpdateLog).where(UpdateLog.finished_at > now() - EVERY)
        done = ctx.db.execute(counted.group_by(*group).order_by(*group)).all()
    stuck = [f"{each.name}: {why}." for each in entries if (why := _why_listed(each))]
    if not (done or stuck):
        return
    lines = [f"{slug} {version}: {count:,} {status.replace('_', ' ')}." for status, slug, version, count in done]
    updated = sum(count for status, *_, count in done if status is Outcome.UPDATED)
    urgent = "Urgent: a security fix is stuck. " if any(each.is_urgent for each in entries) else ""
    with installation.writing() as ctx:
        mail = Mail(
            f"{urgent}Updates today: {updated:,} installed, {len(stuck):,} to look at",
            facts={
                "Installed": updated,
                "Went wrong": sum(count for *_, count in done) - updated,
                "Releases pending": sum(each.version is not None for each in entries),
            },
            bullets=[*_some(stuck), *_some(lines)],
            button=Button("Open the updates", f"{public_url(ctx)}/#/updates"),
        )
        alert_operator(ctx, mail)


def _why_listed(entry: Entry) -> str | None:
    if entry.state in (State.HELD, State.STOPPED) and not entry.is_urgent:
        return "It is on hold" if entry.state is State.HELD else "Its rollout was stopped"
    failed = entry.count(Blocker.FAILED_HERE)
    return needs_a_person(entry) or (f"It failed on {failed:,}, and is not tried there again" if failed else None)


def _some(lines: list[str]) -> list[str]:
    return [*lines[:MOST_LISTED], f"And {len(lines) - MOST_LISTED:,} more."] if len(lines) > MOST_LISTED else lines
