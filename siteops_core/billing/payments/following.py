"""Outcomes that come late. A webhook only says what to look at, and polling finds the same without it."""

from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import for_each, recurring
from siteops_core.billing.payments.banks import check_setup
from siteops_core.billing.payments.charging import advance, withdraw
from siteops_core.billing.payments.failed_refunds import check_refunds
from siteops_core.billing.payments.methods import forget
from siteops_core.billing.payments.models import OPEN, Charge, SavedMethod, Stage
from siteops_core.billing.payments.outcomes import apply
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import CredentialsRefused, Payments

AUTHENTICATE_WITHIN = timedelta(days=1)


def hear_webhook(ctx: Context, body: bytes, headers: Mapping[str, str]) -> None:
    driver = operator_driver(ctx, Payments)
    try:
        news = driver.read_webhook(body, headers)
    except CredentialsRefused as refusal:
        raise BadRequest(str(refusal), code="invalid_signature") from None
    methods = select(SavedMethod).filter_by(provider=driver.slug)
    if charge := ctx.db.scalar(select(Charge).filter_by(provider=driver.slug, remote_id=news.payment_id)):
        if charge.stage in OPEN:
            advance(ctx, charge)
        else:
            apply(ctx, charge, driver.payment(news.payment_id))
            check_refunds(ctx, charge)
    if method := ctx.db.scalar(methods.filter_by(pending_setup=news.setup_id)):
        check_setup(ctx, method)
    if method := ctx.db.scalar(methods.filter_by(remote_id=news.method_id, pending_setup=None)):
        found = driver.method(news.method_id)
        if found.customer_id:
            ctx.locked(method).last4, method.expires = found.last4, found.expires
        else:
            forget(ctx, method)


def poll_charges(installation: Installation) -> list[Exception]:
    with installation.reading() as ctx:
        charge_ids = ctx.db.scalars(select(Charge.charge_id).where(Charge.stage.in_(OPEN))).all()
    return for_each(installation, _poll_charge, charge_ids)


@recurring("payments", every=timedelta(minutes=10))
def poll_processor(installation: Installation) -> None:
    """Ask the payment processor about open charges and unverified bank accounts."""
    with installation.reading() as ctx:
        method_ids = ctx.db.scalars(select(SavedMethod.method_id).where(SavedMethod.pending_setup.is_not(None))).all()
    if failures := poll_charges(installation) + for_each(installation, _poll_setup, method_ids):
        raise failures[0]


def _poll_charge(ctx: Context, charge_id: int) -> None:
    charge = ctx.db.get_one(Charge, charge_id)
    advance(ctx, charge)
    if charge.stage is Stage.NEEDS_ACTION and now() - charge.created_at > AUTHENTICATE_WITHIN:
        withdraw(ctx, charge)


def _poll_setup(ctx: Context, method_id: int) -> None:
    if method := ctx.db.get(SavedMethod, method_id):
        check_setup(ctx, method)
