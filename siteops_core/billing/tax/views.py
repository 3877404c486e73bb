from typing import Any

from pydantic import ValidationError

from siteops_core.base.caller import Right
from siteops_core.base.changes import difference
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid, invalid_input
from siteops_core.base.stored_values import store_value
from siteops_core.base.web.endpoints import endpoint
from siteops_core.billing.invoices.models import BillingAddress
from siteops_core.billing.tax.liability import place_of, tax_settings
from siteops_core.billing.tax.models import AccountTax
from siteops_core.billing.tax.places import country_code, tax_number
from siteops_core.billing.tax.schemas import TaxSettings, TaxStatus, Treatment
from siteops_core.organization.accounts.managing import subject_of
from siteops_core.organization.accounts.members import owner_id
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record


def editable_settings(ctx: Context) -> dict[str, Any]:
    return tax_settings(ctx).model_dump(mode="json")


def editable_status(ctx: Context, account: Account) -> dict[str, Any]:
    row = ctx.db.get(AccountTax, account.account_id)
    return TaxStatus.model_validate(row or {}, from_attributes=True).model_dump(mode="json")


@endpoint("GET", "/billing/tax", needs=Right.ADMIN, versioned=editable_settings)
def get_tax_settings(ctx: Context) -> TaxSettings:
    """Your tax rates and your tax number."""
    return tax_settings(ctx)


@endpoint("PUT", "/billing/tax", needs=Right.ADMIN, versioned=editable_settings)
def update_tax_settings(ctx: Context, body: TaxSettings) -> TaxSettings:
    """Change your tax settings, for future invoices. Omitted fields are kept, and `rates` is replaced whole."""
    old = editable_settings(ctx)
    try:
        settings = TaxSettings.model_validate(body.over(old))
    except ValidationError as error:
        raise invalid_input(error) from None
    if settings.rates and not settings.country:
        raise Invalid("country", "is needed with rates, for customers who have given no address")
    store_value(ctx, "tax", new := settings.model_dump(mode="json"))
    record(ctx, Subject("configuration", None, "Tax"), Action.UPDATED, "Changed the tax rates", **difference(old, new))
    return settings


@endpoint("GET", "/accounts/{account_id}/tax", needs=Right.VIEW_BILLING, versioned=editable_status)
def get_tax_status(ctx: Context, account: Account) -> TaxStatus:
    """How the account is taxed, and its tax number."""
    return TaxStatus.model_validate(editable_status(ctx, account))


@endpoint("PUT", "/accounts/{account_id}/tax", needs=Right.MANAGE_BILLING, versioned=editable_status)
def update_tax_status(ctx: Context, account: Account, body: TaxStatus) -> TaxStatus:
    """Change how the account is taxed, for future invoices. An owner may set only `tax_number`."""
    old = editable_status(ctx, account)
    new = body.over(old | {"region": ""} if body.country not in ("", old["country"]) else old)
    new["region"] = new["region"] if new["country"] else ""
    if not ctx.caller.is_admin and new | {"tax_number": ""} != old | {"tax_number": ""}:
        raise Forbidden("Only an administrator decides how an account is taxed.")
    row = AccountTax(account_id=account.account_id, **new)
    address = ctx.db.get(BillingAddress, owner_id(ctx, account.account_id) or 0)
    country, _ = place_of(tax_settings(ctx), row, address.address if address else None)
    try:
        row.tax_number = new["tax_number"] = row.tax_number and tax_number(row.tax_number, country_code(country))
    except ValueError as error:
        raise Invalid("tax_number", str(error)) from None
    if row.treatment == Treatment.REVERSE_CHARGE and not row.tax_number:
        raise Invalid("tax_number", "is needed for a reverse charge")
    ctx.db.merge(row)
    record(ctx, subject_of(account), Action.UPDATED, f"Changed the tax of {account.name}", **difference(old, new))
    return TaxStatus.model_validate(new)
