"""Bank accounts, which can pay once the processor has verified them: at once, or by micro-deposits."""

import re
from dataclasses import replace

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.paging import on_page
from siteops_core.billing.payments.methods import customer_of, forget, make_default, own_method, refused_as, store
from siteops_core.billing.payments.models import SavedMethod
from siteops_core.billing.payments.schemas import Deposits, PendingBankAccount
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import MethodKind, MethodSetup, Payments, SetupState, VendorRefused


def add_bank_account(ctx: Context, user: User, setup_id: str) -> SavedMethod:
    if not setup_id:
        raise Invalid("setup_intent_id", "is required", code="missing_param")
    driver = operator_driver(ctx, Payments)
    with refused_as("add_payment_error"):
        setup = driver.setup(setup_id)
        if setup.customer_id != customer_of(ctx, driver, user) or setup.state is SetupState.INCOMPLETE:
            raise BadRequest("That is not a finished setup of yours. Start again.", code="add_payment_error")
        found = driver.method(setup.method_id)
    if found.kind is not MethodKind.BANK or (setup.state is SetupState.VERIFIED and not found.customer_id):
        raise BadRequest("That setup holds no bank account. Start again.", code="add_payment_error")
    is_new = ctx.db.scalar(select(SavedMethod.method_id).filter_by(remote_id=found.id)) is None
    method = store(ctx, user, driver, replace(found, customer_id=setup.customer_id), pending=setup_id)
    _apply(ctx, method, setup)
    if is_new and method.pending_setup:
        said = f"{user.name} ({user.email}) added {method.label}. It cannot pay until its micro-deposits are confirmed."
        alert_operator(ctx, Mail("A bank account awaits verification", [said]))
    return method


def verify_deposits(ctx: Context, user_id: int | None, proof: Deposits) -> SavedMethod:
    if not proof.token_id or not (proof.amounts or proof.descriptor_code):
        raise BadRequest("Send token_id, with amounts or descriptor_code.", code="missing_param")
    if proof.amounts and not re.fullmatch(r"0?[1-9][0-9]?,0?[1-9][0-9]?", ",".join(proof.amounts)):
        raise Invalid("amounts", "must be two whole numbers of cents, from 1 to 99", code="invalid_amounts")
    method = own_method(ctx, user_id, proof.token_id)
    if setup_id := method.pending_setup:
        driver = operator_driver(ctx, Payments, slug=method.provider)
        try:
            setup = driver.verify_deposits(setup_id, [*map(int, proof.amounts)], proof.descriptor_code.upper())
        except VendorRefused as refusal:
            check_setup(ctx, method)
            is_verified = method.pending_setup is None
            ctx.call_out()
            if not is_verified:
                raise BadRequest(refusal.words, code="verify_error") from None
        else:
            _apply(ctx, method, setup)
    return method


def check_setup(ctx: Context, method: SavedMethod) -> None:
    if setup_id := method.pending_setup:
        _apply(ctx, method, operator_driver(ctx, Payments, slug=method.provider).setup(setup_id))


def pending_bank_accounts(ctx: Context) -> list[PendingBankAccount]:
    waiting = select(SavedMethod, User).join(User).where(SavedMethod.pending_setup.is_not(None))
    return [
        PendingBankAccount(
            token_id=str(method.token),
            user_id=user.user_id,
            user_name=user.name,
            user_email=user.email,
            bank_name=method.brand,
            account_type=method.account_type,
            last4=method.last4,
            added_date=method.created_at,
        )
        for method, user in ctx.db.execute(on_page(ctx, waiting.order_by(SavedMethod.method_id)))
    ]


def _apply(ctx: Context, method: SavedMethod, setup: MethodSetup) -> None:
    user = ctx.locked(ctx.db.get_one(User, method.user_id))
    if ctx.locked(method).pending_setup is None:
        return
    if setup.state is SetupState.VERIFIED:
        method.pending_setup = None
        make_default(ctx, method, unless_there_is_one=True)
    elif setup.state is SetupState.INCOMPLETE:
        said = f"The deposits to {method.label} were not confirmed in time, or too many tries were wrong. Add it again."
        send_mail(ctx, [user.email], Mail("Your bank account could not be verified", [said]))
        forget(ctx, method)
