"""Writes the activity log."""

from dataclasses import dataclass

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.organization.activity.models import Action, Activity


@dataclass(frozen=True)
class Subject:
    """What an entry is about, and who may read it: those who hold `needs` in its account or in the one that pays."""

    entity_type: str
    entity_id: int | None
    name: str
    needs: Right = Right.ADMIN
    account_id: int | None = None
    payer_id: int | None = None


@dataclass(frozen=True)
class Recorded:
    activity: Activity


def record(ctx: Context, subject: Subject, action: Action, description: str, /, **context: object) -> None:
    """Neither `description` nor `context` may hold a secret."""
    activity = Activity(
        user_id=ctx.caller.user_id or 0,
        account_id=subject.account_id,
        payer_id=subject.payer_id,
        needs=subject.needs,
        action=action,
        entity_type=subject.entity_type,
        entity_id=subject.entity_id,
        entity_name=subject.name[:255],
        description=description,
        context=context or None,
        ip_address=ctx.address,
    )
    ctx.db.add(activity)
    ctx.publish(Recorded(activity))
