import inspect

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.providers import rows
from siteops_core.providers.access import owned, require_owner
from siteops_core.providers.credentials import fields_of, option_fields
from siteops_core.providers.drivers import driver_of
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.providers.schemas import (
    AddProvider,
    ChangeProvider,
    ProviderAdded,
    ProviderRemoval,
    ProviderType,
    SessionToken,
    ShownProvider,
)
from siteops_core.providers.verifying import note_check, try_out, verify
from siteops_core.sdk import Driver


@endpoint("GET", "/provider-types", needs=Right.LOGIN)
def list_provider_types(ctx: Context) -> list[ProviderType]:
    """The installed drivers, with their abilities and credential fields."""
    return [
        ProviderType(
            slug=slug,
            description=inspect.cleandoc(each.driver.__doc__ or "").partition("\n")[0],
            kinds=each.driver.kinds(),
            abilities=each.driver.abilities(),
            credentials=fields_of(each.driver),
            options=option_fields(each.driver),
            distribution=each.distribution,
        )
        for slug, each in sorted(ctx.installation.part(Registry).installed.items())
    ]


@endpoint("GET", "/providers", needs=Right.LOGIN)
def list_providers(ctx: Context) -> list[ShownProvider]:
    """The caller's own provider rows, or all for an administrator, with secrets masked."""
    wanted = select(Provider).where(owned(ctx.caller)).order_by(Provider.provider_id)
    return [rows.shown(ctx, row) for row in ctx.db.scalars(wanted)]


@endpoint("POST", "/providers", needs=Right.LOGIN, calls_out=True)
def create_provider(ctx: Context, body: AddProvider) -> ProviderAdded:
    """Store a connection to a vendor."""
    is_accepted = body.check and try_out(ctx, body.provider.provider, body.provider)
    row = rows.add_provider(ctx, body.provider)
    if is_accepted:
        note_check(ctx, row)
    return ProviderAdded(provider_id=row.provider_id)


@endpoint("PUT", "/providers/{provider_id}", needs=Right.LOGIN, calls_out=True)
def update_provider(ctx: Context, row: Provider, body: ChangeProvider) -> Done:
    """Change a provider's name, owner or credentials."""
    require_owner(ctx, row)
    is_accepted = body.check and try_out(ctx, row.provider, body.provider, row)
    rows.change_provider(ctx, row, body.provider)
    if is_accepted:
        note_check(ctx, row)
    return Done()


@endpoint("DELETE", "/providers/{provider_id}", needs=Right.LOGIN)
def delete_provider(ctx: Context, row: Provider, body: ProviderRemoval) -> Done:
    """Delete a provider that nothing depends on."""
    require_owner(ctx, row)
    rows.delete_provider(ctx, row, detach_domains=body.detach_domains)
    return Done()


@endpoint("GET", "/providers/{provider_id}/verify", needs=Right.LOGIN, calls_out=True)
def verify_provider(ctx: Context, row: Provider) -> Done:
    """Ask the vendor whether it accepts the credentials."""
    verify(ctx, row)
    return Done()


@endpoint("POST", "/providers/{provider_id}/connect", needs=Right.LOGIN, calls_out=True)
def connect_provider(ctx: Context, row: Provider, body: SessionToken) -> Done:
    """Replace the `token` credential, if the vendor accepts the new one."""
    require_owner(ctx, row)
    driver_of(ctx, row, Driver, changes={"token": body.token.strip()}).verify()
    rows.store_token(ctx, row, body.token)
    note_check(ctx, row)
    return Done()
