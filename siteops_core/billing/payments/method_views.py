from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done, Said
from siteops_core.base.web.endpoints import endpoint
from siteops_core.billing.payments.banks import add_bank_account, pending_bank_accounts, verify_deposits
from siteops_core.billing.payments.methods import make_default, remove_method, save_card, shown_method, start_setup
from siteops_core.billing.payments.models import SavedMethod
from siteops_core.billing.payments.schemas import (
    BankAccountAdded,
    Deposits,
    DepositsOfUser,
    NewBankAccount,
    NewCard,
    PendingBankAccount,
    ShownMethod,
    StartedSetup,
)
from siteops_core.organization.users.identity import current_user
from siteops_core.sdk import MethodKind


def _standing(method: SavedMethod) -> str:
    return f"{method.label} {'can pay once it is verified' if method.pending_setup else 'is verified'}."


@endpoint("POST", "/billing/card/setup-intent", needs=Right.LOGIN, calls_out=True)
def start_card_setup(ctx: Context) -> StartedSetup:
    """Start saving a card. After the browser has confirmed it, send its id to `POST /billing/payment-methods`."""
    return start_setup(ctx, current_user(ctx), MethodKind.CARD)


@endpoint("POST", "/billing/payment-methods", needs=Right.LOGIN, calls_out=True)
def add_card(ctx: Context, body: NewCard) -> ShownMethod:
    """Save a card. The caller's first method is the primary one."""
    method = save_card(ctx, current_user(ctx), body.source_id, refusal="add_payment_error")
    make_default(ctx, method, unless_there_is_one=True)
    return shown_method(method)


@endpoint("PUT", "/billing/payment-methods/{method_token}/primary", needs=Right.LOGIN)
def set_primary_method(ctx: Context, method: SavedMethod) -> Done:
    """Choose the method that automatic payments use."""
    make_default(ctx, method)
    return Done()


@endpoint("DELETE", "/billing/payment-methods/{method_token}", needs=Right.LOGIN, calls_out=True)
def delete_method(ctx: Context, method: SavedMethod) -> Done:
    """Remove a method, at the processor too."""
    remove_method(ctx, method)
    return Done()


@endpoint("POST", "/billing/ach/setup-intent", needs=Right.LOGIN, calls_out=True)
def start_bank_setup(ctx: Context) -> StartedSetup:
    """Start saving a bank account. The user then enters it in the browser, and agrees to debits."""
    return start_setup(ctx, current_user(ctx), MethodKind.BANK)


@endpoint("POST", "/billing/ach/payment-method", needs=Right.LOGIN, calls_out=True)
def add_bank(ctx: Context, body: NewBankAccount) -> BankAccountAdded:
    """Save the bank account of a setup that the browser has finished."""
    method = add_bank_account(ctx, current_user(ctx), body.setup_intent_id)
    return BankAccountAdded(token_id=str(method.token), verified=not method.pending_setup, message=_standing(method))


@endpoint("POST", "/billing/ach/verify", needs=Right.LOGIN, calls_out=True)
def verify_bank(ctx: Context, body: Deposits) -> Said:
    """Confirm the micro-deposits to one of the caller's bank accounts."""
    return Said(message=_standing(verify_deposits(ctx, ctx.caller.user_id, body)))


@endpoint("POST", "/billing/ach/admin-verify", needs=Right.ADMIN, calls_out=True)
def verify_bank_of_user(ctx: Context, body: DepositsOfUser) -> Said:
    """Confirm micro-deposits for a user."""
    return Said(message=_standing(verify_deposits(ctx, body.user_id, body)))


@endpoint("GET", "/billing/ach/pending", needs=Right.ADMIN)
def list_pending_banks(ctx: Context) -> list[PendingBankAccount]:
    """The bank accounts that await their micro-deposits."""
    return pending_bank_accounts(ctx)
