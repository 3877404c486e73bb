"""Whom an invoice is made out to, and who gets billing mail."""

from typing import Any

from babel import Locale

from siteops_core.base.changes import difference
from siteops_core.base.context import Context
from siteops_core.billing.invoices.models import BillingAddress
from siteops_core.billing.invoices.schemas import Address
from siteops_core.billing.plans.schemas import Plan
from siteops_core.billing.tax.liability import tax_settings
from siteops_core.organization.accounts.members import owner_id
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.models import User

POSTCODE_LAST = {"US", "CA", "AU", "NZ", "GB", "IE", "IN", "JP"}


def address_of(ctx: Context, user: User) -> Address:
    stored = ctx.db.get(BillingAddress, user.user_id)
    usual = {"first_name": user.first_name, "last_name": user.last_name, "email": user.email}
    usual |= {"country": tax_settings(ctx).country or "US"}
    return Address.model_validate(stored.address if stored else usual)


def editable_address(ctx: Context) -> dict[str, Any]:
    return address_of(ctx, current_user(ctx)).model_dump()


def set_address(ctx: Context, user: User, address: Address) -> None:
    old = address_of(ctx, ctx.locked(user)).model_dump()
    new = address.over(old)
    new["country"] = new["country"] or tax_settings(ctx).country or "US"
    ctx.db.merge(BillingAddress(user_id=user.user_id, address=new))
    said = f"Changed the billing address of {user.username}"
    record(ctx, Subject("user", user.user_id, user.name), Action.UPDATED, said, **difference(old, new))


def postal_lines(ctx: Context, account: Account, user: User) -> list[str]:
    to = address_of(ctx, user)
    if to.country in POSTCODE_LAST:
        town = ", ".join(filter(None, [to.city, f"{to.state} {to.postcode}".strip()]))
    else:
        town = ", ".join(filter(None, [f"{to.postcode} {to.city}".strip(), to.state]))
    country = Locale("en").territories.get(to.country, to.country) if town or to.address_1 else ""
    person = f"{to.first_name} {to.last_name}".strip() or user.name
    lines = [to.company or account.name, person, to.address_1, to.address_2, town, country, to.email or user.email]
    return list(dict.fromkeys(filter(None, lines)))


def billing_user(ctx: Context, account_id: int | None) -> User | None:
    return ctx.db.get(User, (account_id and owner_id(ctx, account_id)) or 0)


def billing_recipients(ctx: Context, account_id: int | None) -> list[str]:
    if (account := ctx.db.get(Account, account_id or 0)) is None:
        return []
    owner = billing_user(ctx, account_id)
    first = [address_of(ctx, owner).email or owner.email] if owner else []
    return [*first, *filter(None, Plan.read(account.plan).additional_emails.split(", "))]
