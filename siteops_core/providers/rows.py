"""Adding, changing, showing and deleting provider rows."""

from dataclasses import dataclass

from sqlalchemy import delete

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.models import User
from siteops_core.providers.credentials import checked, checked_options, from_pairs, masked
from siteops_core.providers.models import SHARED, DriverState, Provider
from siteops_core.providers.registry import Registry
from siteops_core.providers.schemas import Credential, NewProvider, ProviderFields, ShownProvider
from siteops_core.sdk import Driver

IMPORT_ABILITIES = ("sites", "environments", "login")


@dataclass(frozen=True)
class DeletingProvider:
    """Published before a row goes. A feature whose records point to it refuses, or unlinks them."""

    provider: Provider
    detach_domains: bool


@dataclass(frozen=True)
class SavedProvider:
    """Published when a row is added or changed."""

    provider: Provider


def add_provider(ctx: Context, new: NewProvider) -> Provider:
    driver = ctx.installation.part(Registry).driver_class(new.provider, Driver)
    row = Provider(
        user_id=_owner(ctx, new.user_id),
        name=new.name,
        provider=driver.slug,
        credentials=checked(driver, from_pairs(new.credentials, {})),
        options=options_from(ctx, driver, new.options, {}) or None,
    )
    ctx.db.add(row)
    ctx.db.flush()
    record(ctx, row.subject, Action.CREATED, f"Added the provider {row.name}", provider=row.provider)
    ctx.publish(SavedProvider(row))
    return row


def change_provider(ctx: Context, row: Provider, sent: ProviderFields) -> None:
    driver = ctx.installation.part(Registry).driver_class(sent.provider or row.provider, Driver)
    if driver.slug != ctx.locked(row).provider:
        raise Invalid("provider", "cannot be changed, since records hold this vendor's ids. Add another provider")
    row.name = sent.name or row.name
    if sent.user_id is not None:
        row.user_id = _owner(ctx, sent.user_id)
    if sent.credentials is not None:
        row.credentials = checked(driver, from_pairs(sent.credentials, row.credentials))
    if sent.options is not None:
        row.options = options_from(ctx, driver, sent.options, row.options or {}) or None
    if sent.credentials is not None or sent.options is not None:
        row.checked_at = row.check_error = None
    record(ctx, row.subject, Action.UPDATED, f"Changed the provider {row.name}", fields=sorted(sent.sent()))
    ctx.publish(SavedProvider(row))


def options_from(ctx: Context, driver: type[Driver], sent: list[Credential], stored: dict[str, str]) -> dict[str, str]:
    options = from_pairs(sent, stored)
    if options != stored and not ctx.caller.is_admin:
        raise Forbidden("Only an administrator may set a provider's address or options.")
    return checked_options(driver, options)


def store_token(ctx: Context, row: Provider, token: str) -> None:
    driver = ctx.installation.part(Registry).driver_class(row.provider, Driver)
    row.credentials = checked(driver, {**ctx.locked(row).credentials, "token": token.strip()})
    record(ctx, row.subject, Action.UPDATED, f"Stored a new token for the provider {row.name}")


def delete_provider(ctx: Context, row: Provider, *, detach_domains: bool) -> None:
    ctx.publish(DeletingProvider(ctx.locked(row), detach_domains))
    record(ctx, row.subject, Action.DELETED, f"Deleted the provider {row.name}")
    ctx.db.execute(delete(DriverState).filter_by(connection=str(row.provider_id)))
    ctx.db.delete(row)


def shown(ctx: Context, row: Provider) -> ShownProvider:
    installed = ctx.installation.part(Registry).installed.get(row.provider)
    driver = installed.driver if installed else None
    return ShownProvider(
        provider_id=row.provider_id,
        user_id=row.user_id,
        name=row.name,
        provider=row.provider,
        credentials=masked(driver, row.credentials),
        options=masked(driver, row.options or {}),
        checked_at=row.checked_at,
        check_error=row.check_error or "",
        supports_import=driver is not None and driver.can(*IMPORT_ABILITIES),
        created_at=row.created_at,
        updated_at=row.updated_at,
    )


def _owner(ctx: Context, wanted: int | None) -> int:
    own = ctx.caller.user_id or SHARED
    if wanted is None or wanted == own:
        return own
    if not ctx.caller.is_admin:
        raise Forbidden("Only an administrator may share a provider, or give it to another user.")
    if wanted != SHARED and ctx.db.get(User, wanted) is None:
        raise Invalid("user_id", f"there is no user {wanted}")
    return wanted


def require_row(ctx: Context, slug: str, provider_id: int | None) -> None:
    if provider_id is None:
        return
    # The lock keeps the row from being deleted before the site is committed.
    row = ctx.db.get(Provider, provider_id, with_for_update=True)
    if row is None or row.provider != slug:
        raise Invalid("provider_id", f"there is no {slug} provider with the id {provider_id}")
