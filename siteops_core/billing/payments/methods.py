"""A user's cards and bank accounts. Each change takes the user's lock, which keeps the default to one."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import BadRequest, NotFound
from siteops_core.base.secrets import random_token
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.billing.payments.models import Customer, SavedMethod
from siteops_core.billing.payments.schemas import MethodFacts, ShownMethod, StartedSetup
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.models import User
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import MethodKind, PaymentMethod, Payments, VendorRefused


@contextmanager
def refused_as(code: str) -> Iterator[None]:
    """What the processor turns down is the payer's to mend, and no fault of the gateway."""
    try:
        yield
    except VendorRefused as refusal:
        raise BadRequest(refusal.words or str(refusal), code=code) from None


def methods_of(ctx: Context, user_id: int | None) -> Sequence[SavedMethod]:
    own = select(SavedMethod).filter_by(user_id=user_id).order_by(SavedMethod.method_id)
    return ctx.db.scalars(own.execution_options(populate_existing=True)).all()


def own_method(ctx: Context, user_id: int | None, token: str) -> SavedMethod:
    if found := next((each for each in methods_of(ctx, user_id) if str(each.token) == token), None):
        return found
    raise NotFound("There is no such saved payment method.")


@finder("method_token")
def find_method(ctx: Context, lookup: Lookup) -> SavedMethod:
    return own_method(ctx, ctx.caller.user_id, lookup.value)


def shown_method(method: SavedMethod) -> ShownMethod:
    facts = MethodFacts(brand=method.brand, last4=method.last4, gateway=method.provider)
    if method.kind is MethodKind.BANK:
        facts.bank_name, facts.account_type = method.brand, method.account_type
    return ShownMethod(
        type=method.kind,
        token=method.token,
        is_default=method.is_default,
        verified=method.pending_setup is None,
        expires=method.expires or None,
        method=facts,
    )


def customer_of(ctx: Context, driver: Payments, user: User) -> str:
    whose = {"user_id": user.user_id, "provider": driver.slug}
    known = select(Customer.remote_id).filter_by(**whose)
    before = ctx.db.scalar(known)
    if before and (not driver.can("has_customer") or driver.has_customer(before)):
        return before
    made = driver.add_customer(user.name, user.email, random_token(32))
    first = upsert(ctx.db, Customer).values(**whose, remote_id=made)
    unchanged = Customer.remote_id == (before or "")
    ctx.db.execute(first.on_conflict_do_update(index_elements=list(whose), set_={"remote_id": made}, where=unchanged))
    return ctx.db.scalars(known).one()


def start_setup(ctx: Context, user: User, kind: MethodKind) -> StartedSetup:
    driver = operator_driver(ctx, Payments)
    with refused_as("setup_intent_error"):
        setup = driver.start_setup(customer_of(ctx, driver, user), kind)
    return StartedSetup(client_secret=setup.client_secret, setup_intent_id=setup.id)


def save_card(ctx: Context, user: User, source_id: str, *, refusal: str) -> SavedMethod:
    driver = operator_driver(ctx, Payments)
    with refused_as(refusal):
        card = driver.save_card(customer_of(ctx, driver, user), source_id)
    return store(ctx, user, driver, card)


def store(ctx: Context, user: User, driver: Payments, found: PaymentMethod, pending: str | None = None) -> SavedMethod:
    ctx.locked(user)
    if known := next((each for each in methods_of(ctx, user.user_id) if each.remote_id == found.id), None):
        return known
    method = SavedMethod(
        user_id=user.user_id,
        provider=driver.slug,
        remote_id=found.id,
        customer_ref=found.customer_id,
        kind=found.kind,
        bank_token=f"ach_{secrets.token_hex(8)}" if found.kind is MethodKind.BANK else None,
        brand=re.sub(r"\s+", " ", found.brand) or "Account",
        last4=found.last4,
        expires=found.expires,
        account_type=found.account_type,
        pending_setup=pending,
    )
    ctx.db.add(method)
    ctx.db.flush()
    _note(ctx, method, Action.CREATED, "Added")
    return method


def require_verified(method: SavedMethod) -> None:
    if method.pending_setup:
        raise BadRequest(f"{method.label} is not verified yet. Confirm its micro-deposits first.", code="not_verified")


def make_default(ctx: Context, method: SavedMethod, *, unless_there_is_one: bool = False) -> None:
    require_verified(method)
    own = _under_lock(ctx, method.user_id)
    if method in own and not (unless_there_is_one and any(each.is_default for each in own)):
        for each in own:
            each.is_default = each is method


def remove_method(ctx: Context, method: SavedMethod) -> None:
    operator_driver(ctx, Payments, slug=method.provider).remove_method(method.remote_id)
    forget(ctx, method)


def forget(ctx: Context, method: SavedMethod) -> None:
    """The newest usable method takes a default's place, a card before a bank account."""
    own = _under_lock(ctx, method.user_id)
    if method not in own:
        return
    heirs = [each for each in own if each is not method and not each.pending_setup]
    if method.is_default and heirs:
        max(heirs, key=lambda each: (each.kind is MethodKind.CARD, each.method_id)).is_default = True
    _note(ctx, method, Action.DELETED, "Removed")
    ctx.db.delete(method)


def _under_lock(ctx: Context, user_id: int) -> Sequence[SavedMethod]:
    ctx.locked(ctx.db.get_one(User, user_id))
    return methods_of(ctx, user_id)


def _note(ctx: Context, method: SavedMethod, action: Action, verb: str) -> None:
    record(ctx, Subject("payment_method", method.method_id, method.label), action, f"{verb} {method.label}")
