"""Subscriptions as clients see them."""

from typing import Any

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import selectinload

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.billing.invoices.addresses import address_of
from siteops_core.billing.invoices.models import Invoice, Status
from siteops_core.billing.invoices.notices import invoice_page
from siteops_core.billing.invoices.showing import line_item, listed
from siteops_core.billing.payments.methods import methods_of, shown_method
from siteops_core.billing.plans.drafts import draft_for
from siteops_core.billing.plans.money import ZERO
from siteops_core.billing.plans.periods import months_later
from siteops_core.billing.plans.pricing import PriceList, total_of
from siteops_core.billing.plans.standing import Standing, price_list, renewing_on_page, standing_of, standings
from siteops_core.billing.plans.subscription_schemas import (
    Billing,
    ComingRenewal,
    Forecast,
    NamedAccount,
    NextInvoice,
    OwnSubscription,
    ShownPlan,
    Stats,
    Subscription,
    SubscriptionInvoice,
    SubscriptionListing,
)
from siteops_core.organization.accounts.metrics import account_metrics
from siteops_core.organization.accounts.models import Account, Membership
from siteops_core.organization.accounts.overview import account_plan
from siteops_core.organization.users.models import User
from siteops_core.providers.drivers import find_operator_driver
from siteops_core.sdk import Payments


def shown_plan(prices: PriceList, standing: Standing) -> ShownPlan:
    use = standing.use
    fields: dict[str, Any] = dict(standing.plan) | {"addons": prices.addons(standing.plan, use)}
    return ShownPlan.model_construct(
        **fields,
        usage={"sites": use.sites, "storage": use.storage, "visits": use.visits},
        billing_user_id=standing.owner_id,
    )


def next_invoice(prices: PriceList, standing: Standing) -> NextInvoice:
    draft = draft_for(prices, standing)
    return NextInvoice(
        date=draft.plan.next_renewal,
        plan_price=draft.plan.price,
        line_items=[line_item(line, prices.currency, prices.formats) for line in draft.bill.lines],
        net=draft.taxed.net,
        taxes=list(draft.taxed.taxes),
        total=draft.taxed.gross,
        currency=prices.currency,
        tax_note=standing.liability.note,
        obstacle=draft.obstacle if draft.plan.next_renewal else "",
    )


@account_plan.answer
def show_plan(ctx: Context, account: Account) -> dict[str, Any]:
    return shown_plan(price_list(ctx), standing_of(ctx, account)).model_dump(mode="json")


def own_billing(ctx: Context, user: User) -> Billing:
    owned, prices = standings(ctx, Membership.user_id == user.user_id), price_list(ctx)
    driver = find_operator_driver(ctx, Payments)
    for_form = driver.browser_values() if driver and driver.can("browser_values") else {}
    return Billing(
        address=address_of(ctx, user),
        subscriptions=[
            OwnSubscription(
                account_id=each.account.account_id,
                name=each.account.name,
                plan=shown_plan(prices, each),
                next_invoice=next_invoice(prices, each),
            )
            for each in owned
            if each.plan.name or each.plan.next_renewal
        ],
        invoices=listed(ctx, Invoice.account_id.in_([each.account.account_id for each in owned])),
        payment_methods=[shown_method(each) for each in methods_of(ctx, user.user_id)],
        currency=prices.currency,
        processor={**for_form, "provider": driver.slug} if driver else None,
    )


def _paid_by_caller(ctx: Context) -> ColumnElement[bool]:
    return true() if ctx.caller.is_admin else Membership.user_id == ctx.caller.user_id


def subscriptions(ctx: Context) -> list[SubscriptionListing]:
    prices = price_list(ctx)
    return [
        SubscriptionListing(
            account_id=each.account.account_id,
            name=each.account.name,
            next_renewal=each.plan.next_renewal,
            interval=each.plan.interval,
            billing_mode=each.plan.billing_mode,
            addons=prices.addons(each.plan, each.use),
            base_price=each.plan.price,
            total=draft_for(prices, each).taxed.gross,
            billing_user_id=each.owner_id,
            status=each.plan.status,
        )
        for each in renewing_on_page(ctx, _paid_by_caller(ctx))
    ]


def subscription(ctx: Context, account: Account) -> Subscription:
    standing, prices = standing_of(ctx, account), price_list(ctx)
    own = select(Invoice).filter_by(account_id=account.account_id).options(selectinload(Invoice.lines))
    invoices = ctx.db.scalars(own.order_by(Invoice.number.desc())).all()
    paid = [each for each in invoices if each.status is Status.COMPLETED and each.currency == prices.currency]
    return Subscription(
        account=NamedAccount(id=account.account_id, name=account.name),
        plan=shown_plan(prices, standing),
        next_invoice=next_invoice(prices, standing),
        stats=Stats(
            sites_count=standing.use.sites + standing.use.managed_sites,
            domains_count=account_metrics(ctx, [account.account_id])[account.account_id].domains,
            storage_usage=standing.use.storage,
            visits_usage=standing.use.visits,
            ltv=sum((each.total - each.refunded for each in paid), ZERO),
        ),
        invoices=[
            SubscriptionInvoice(
                order_id=each.invoice_id,
                order_number=str(each.number),
                date=each.created_at,
                status=each.status,
                total=each.total,
                view_url=invoice_page(ctx, each),
                item_count=len(each.lines),
            )
            for each in invoices
        ],
    )


def forecast(ctx: Context) -> Forecast:
    prices, today = price_list(ctx), now().replace(hour=0, minute=0, second=0, microsecond=0)
    start, end = months_later(today, 1, day=1), months_later(today, 13, day=1)
    months: dict[str, list[ComingRenewal]] = {f"{months_later(start, ahead, day=1):%b %Y}": [] for ahead in range(12)}
    for each in standings(ctx, _paid_by_caller(ctx)):
        if (renewal := each.plan.next_renewal) is None:
            continue
        coming = ComingRenewal(
            account_id=each.account.account_id,
            name=each.account.name,
            interval=each.plan.interval,
            total=max(ZERO, total_of(prices.recurring(each.plan, each.use))),
        )
        while renewal < end:
            if renewal >= start:
                months[f"{renewal:%b %Y}"].append(coming)
            renewal = each.plan.renewal_after(renewal)
    return Forecast(
        revenue={month: sum((each.total for each in due), ZERO) for month, due in months.items()},
        transactions={month: len(due) for month, due in months.items()},
        renewals=months,
    )
