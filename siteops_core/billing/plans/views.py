from dataclasses import replace

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.billing.invoices.addresses import editable_address
from siteops_core.billing.plans.changing import ask_operator, changed_plan, editable_plan, set_plan
from siteops_core.billing.plans.showing import forecast, next_invoice, own_billing, subscription, subscriptions
from siteops_core.billing.plans.standing import price_list, standing_of
from siteops_core.billing.plans.subscription_schemas import (
    Billing,
    Forecast,
    NextInvoice,
    PlanChange,
    PlanRequest,
    Subscription,
    SubscriptionListing,
)
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.users.models import User


@endpoint("PUT", "/accounts/{account_id}/plan", needs=Right.ADMIN, versioned=editable_plan)
def update_plan(ctx: Context, account: Account, body: PlanChange) -> Done:
    """Change the account's plan. What is left out stays, and nothing is prorated."""
    set_plan(ctx, account, body)
    return Done()


@endpoint("POST", "/accounts/{account_id}/plan/preview", needs=Right.ADMIN, writes=False)
def preview_plan(ctx: Context, account: Account, body: PlanChange) -> NextInvoice:
    """The account's next invoice if this change were saved."""
    return next_invoice(price_list(ctx), replace(standing_of(ctx, account), plan=changed_plan(ctx, account, body)))


@endpoint("GET", "/billing", needs=Right.LOGIN, versioned=editable_address)
def get_billing(ctx: Context) -> Billing:
    """The caller's address and payment methods, and the plans and invoices of the accounts that they own."""
    return own_billing(ctx, ctx.db.get_one(User, ctx.caller.user_id))


@endpoint("POST", "/billing/cancel-plan", needs=Right.MANAGE_BILLING)
def request_cancellation(ctx: Context, body: PlanRequest) -> Done:
    """Ask the operator, by mail, to cancel a plan."""
    ask_operator(ctx, body.subscription, to_cancel=True)
    return Done()


@endpoint("POST", "/billing/request-plan-changes", needs=Right.MANAGE_BILLING)
def request_plan_change(ctx: Context, body: PlanRequest) -> Done:
    """Ask the operator, by mail, for another plan."""
    ask_operator(ctx, body.subscription, to_cancel=False)
    return Done()


@endpoint("GET", "/subscriptions", needs=Right.LOGIN)
def list_subscriptions(ctx: Context) -> list[SubscriptionListing]:
    """The billed accounts that the caller pays for; for an administrator, all."""
    return subscriptions(ctx)


@endpoint("GET", "/subscriptions/{account_id}", needs=Right.VIEW_BILLING, versioned=editable_plan, refusal="forbidden")
def get_subscription(ctx: Context, account: Account) -> Subscription:
    """An account's plan, usage and invoices."""
    return subscription(ctx, account)


@endpoint("GET", "/upcoming_subscriptions", needs=Right.LOGIN)
def get_forecast(ctx: Context) -> Forecast:
    """The subscriptions' renewals for twelve months, starting with the next, valued at price plus add-ons."""
    return forecast(ctx)
