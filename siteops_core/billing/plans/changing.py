"""An administrator changes a plan; an owner can only ask."""

from datetime import datetime
from typing import Any

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, Invalid
from siteops_core.base.mail import Mail
from siteops_core.billing.invoices.models import Invoice
from siteops_core.billing.plans.schemas import Plan
from siteops_core.billing.plans.standing import price_list
from siteops_core.billing.plans.subscription_schemas import PlanChange, WantedSubscription
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.accounts.managing import change_level, subject_of
from siteops_core.organization.accounts.members import level_of
from siteops_core.organization.accounts.models import Account, Level
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator


def invoice_for(ctx: Context, account: Account, renewal: datetime) -> Invoice | None:
    return ctx.db.scalar(select(Invoice).filter_by(account_id=account.account_id, settles=renewal.date()))


def editable_plan(account: Account) -> dict[str, Any]:
    return Plan.read(account.plan).stored()


def changed_plan(ctx: Context, account: Account, change: PlanChange) -> Plan:
    old, terms = Plan.read(account.plan), change.plan
    new = Plan.model_validate(terms.over(old.stored()) | {"renewal_day": None})
    if not change.exact_price:
        new.price = price_list(ctx).price_after_change(old, new)
    if renewal := new.next_renewal:
        invoice = invoice_for(ctx, account, renewal)
        keeps_day = invoice or (old.next_renewal and old.next_renewal.date() == renewal.date())
        new.renewal_day = (old.renewal_day if keeps_day else None) or renewal.day
        # A form that was open during a renewal would bring back the charges and credits which that used up.
        if (new.charges or new.credits) and invoice:
            said = f"{invoice.title} already covers {renewal:%Y-%m-%d}. Load the plan again, or cancel that invoice."
            raise Conflict(said, code="period_invoiced")
    return new


def set_plan(ctx: Context, account: Account, change: PlanChange) -> None:
    new, terms = changed_plan(ctx, ctx.locked(account), change), change.plan
    if terms.billing_user_id:
        if (level := level_of(ctx, account.account_id, terms.billing_user_id)) is None:
            raise Invalid("plan.billing_user_id", "must be a member of the account")
        if level is not Level.OWNER:
            change_level(ctx, account, ctx.db.get_one(User, terms.billing_user_id), Level.OWNER)
    account.plan = new.stored()
    record(ctx, subject_of(account), Action.UPDATED, f"Changed the plan of {account.name}", plan=account.plan)


def ask_operator(ctx: Context, wanted: WantedSubscription, *, to_cancel: bool) -> None:
    if not wanted.account_id or not (to_cancel or wanted.plan.name):
        needed = "subscription.account_id" if to_cancel else "subscription.account_id and subscription.plan.name"
        raise BadRequest(f"Send {needed}.", code="missing_data")
    account = reach_account(ctx, wanted.account_id, Right.MANAGE_BILLING)
    user, plan = ctx.db.get_one(User, ctx.caller.user_id), Plan.read(account.plan)
    facts = {"Asked by": f"{user.name} ({user.email})", "Present plan": f"{plan.name}, every {plan.interval} months"}
    if not to_cancel:
        facts["Wanted plan"] = f"{wanted.plan.name}, every {wanted.plan.interval or plan.interval} months"
    subject = f"{account.name} asks to {'cancel' if to_cancel else 'change'} its plan"
    alert_operator(ctx, Mail(subject, ["Nothing has been changed."], facts))
    record(ctx, subject_of(account), Action.UPDATED, subject)
