"""Asks a vendor whether it accepts a connection, and keeps the answer as the row's status."""

from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.providers.access import owns
from siteops_core.providers.credentials import checked, from_pairs
from siteops_core.providers.drivers import driver_of, trial_driver
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.providers.rows import options_from
from siteops_core.providers.schemas import NewProvider, ProviderFields
from siteops_core.sdk import Driver, NotSupported, ProviderError


def try_out(ctx: Context, slug: str, sent: NewProvider | ProviderFields, row: Provider | None = None) -> bool:
    """Raises unless the vendor accepts `row` with what was `sent`. False if its driver cannot ask."""
    driver = ctx.installation.part(Registry).driver_class(slug, Driver)
    credentials, options = (row.credentials, row.options or {}) if row else ({}, {})
    if sent.credentials is not None:
        credentials = checked(driver, from_pairs(sent.credentials, credentials))
    if sent.options is not None:
        options = options_from(ctx, driver, sent.options, options)
    if can_ask := driver.can("verify"):
        trial_driver(ctx, driver, credentials, options).verify()
    return can_ask


def verify(ctx: Context, row: Provider) -> None:
    try:
        driver_of(ctx, row, Driver).verify()
    except NotSupported:
        raise
    except ProviderError as error:
        note_check(ctx, row, str(error))
        ctx.call_out()  # The refusal that follows commits nothing.
        raise
    note_check(ctx, row)


def note_check(ctx: Context, row: Provider, error: str = "") -> None:
    if owns(ctx.caller, row):
        ctx.db.flush()
        own = update(Provider).filter_by(provider_id=row.provider_id)
        ctx.db.execute(own.values(checked_at=now(), check_error=error, updated_at=Provider.updated_at))
