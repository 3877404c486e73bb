"""The two ways to get a driver: from a provider row, and as the operator has set it up.

Making one needs no special context. Each call that it makes to its vendor first commits, through `ctx.call_out`.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from siteops_core.base.context import Context
from siteops_core.base.counting import Counts
from siteops_core.base.errors import Problem, invalid_input
from siteops_core.providers.access import shared_row
from siteops_core.providers.models import Provider
from siteops_core.providers.operator_values import driver_values, setting
from siteops_core.providers.registry import Kind, Registry
from siteops_core.providers.state import StoredState
from siteops_core.sdk import Driver, ProviderError


class Unconfigured(Problem):
    """The operator has set up no provider of this kind."""

    status = 400
    code = "provider_not_configured"


class Misconfigured(Problem):
    """A provider is set up, but wrongly. Never take it for `Unconfigured`."""

    status = 409
    code = "provider_misconfigured"


def driver_of(ctx: Context, row: Provider, kind: type[Kind], *, changes: Mapping[str, str] | None = None) -> Kind:
    """Check first that the caller may use the row, as `reach_provider` does. `changes` are credentials to try out."""
    driver = ctx.installation.part(Registry).driver_class(row.provider, kind)
    credentials = {**row.credentials, **(changes or {})}
    return _build(ctx, driver, credentials, row.options or {}, connection=str(row.provider_id))


def trial_driver(ctx: Context, driver: type[Kind], credentials: Mapping[str, str], options: Mapping[str, str]) -> Kind:
    """For values that are not stored yet. It keeps no state."""
    return _build(ctx, driver, credentials, options, connection=None)


def operator_driver(ctx: Context, kind: type[Kind], *, slug: str = "", default: str = "") -> Kind:
    """The installation's own driver of a kind. Raises `Unconfigured` if there is none.

    It is `slug`, or else the one that `SITEOPS_<KIND>_PROVIDER` names, or else the one that has credentials; of
    several such, `default`. The credentials are `SITEOPS_PROVIDER_<SLUG>_<NAME>`, over those of the shared row.
    """
    registry, name = ctx.installation.part(Registry), kind.kinds()[0]
    slug = slug or setting(ctx.installation, f"{name}_provider") or _only_choice(ctx, kind, default)
    try:
        driver = registry.driver_class(slug, kind)
    except Problem as error:
        raise Misconfigured(f"The {name} {error.message}.") from None
    credentials = _operator_credentials(ctx, driver)
    if not credentials and (required := _required(driver)):
        names = " and ".join(f"SITEOPS_PROVIDER_{driver.slug}_{each}".upper() for each in required)
        raise Unconfigured(f"{driver.slug} has no credentials. Set {names}, or add a shared provider for it.")
    row = shared_row(ctx, driver.slug)
    options = dict(row.options or {}) if row else {}
    if driver_values(ctx.installation, driver.slug, driver.Credentials.model_fields):
        options = {}  # A secret from the settings is never sent to an address that a row names.
    return _build(ctx, driver, credentials, options, connection=driver.slug)


def find_operator_driver(ctx: Context, kind: type[Kind], *, slug: str = "", default: str = "") -> Kind | None:
    """As `operator_driver`, but None where that raises `Unconfigured`."""
    try:
        return operator_driver(ctx, kind, slug=slug, default=default)
    except Unconfigured:
        return None


def _only_choice(ctx: Context, kind: type[Driver], default: str) -> str:
    name, drivers = kind.kinds()[0], ctx.installation.part(Registry).of_kind(kind)
    ready = [each.slug for each in drivers if _operator_credentials(ctx, each)]
    ready = ready or [each.slug for each in drivers if not _required(each)]
    choose = f"Set SITEOPS_{name.upper()}_PROVIDER to one of"
    if not ready:
        installed = ", ".join(each.slug for each in drivers) or "(none is installed)"
        raise Unconfigured(f"No {name} provider is set up. {choose} {installed}, and give it credentials.")
    if len(ready) > 1 and default not in ready:
        raise Misconfigured(f"Several {name} providers are set up. {choose} {', '.join(ready)}.")
    return default if default in ready else ready[0]


def _required(driver: type[Driver]) -> list[str]:
    return [name for name, field in driver.Credentials.model_fields.items() if field.is_required()]


def _operator_credentials(ctx: Context, driver: type[Driver]) -> dict[str, Any]:
    row = shared_row(ctx, driver.slug)
    given = driver_values(ctx.installation, driver.slug, driver.Credentials.model_fields)
    return {**(row.credentials if row else {}), **given}


def _build(
    ctx: Context,
    driver: type[Kind],
    credentials: Mapping[str, Any],
    stored: Mapping[str, str],
    *,
    connection: str | None,
) -> Kind:
    options = dict(stored) | driver_values(ctx.installation, driver.slug, ("base_url", *driver.Options.model_fields))
    base_url = str(options.pop("base_url", ""))
    state = StoredState(ctx, connection, [base_url, sorted(credentials.items())]) if connection else None

    def count(error: ProviderError) -> None:
        ctx.installation.part(Counts).add("vendor_errors", provider=driver.slug, error=_kind_of(error))

    try:
        return driver(
            credentials, base_url=base_url, options=options, state=state, before_call=ctx.call_out, on_failure=count
        )
    except ValidationError as error:
        raise Misconfigured(f"The values for {driver.slug} are wrong. {invalid_input(error).message}") from None


def _kind_of(error: ProviderError) -> str:
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == ProviderError.__module__)
