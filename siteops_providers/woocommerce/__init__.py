"""WooCommerce only queues its database migration, which would run minutes after the update had been judged."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from siteops_core.sdk import SiteError, SiteSession, Update, UpdateStep, hookimpl

SECONDS = 600


class _Migrated(BaseModel):
    done: int
    left: int


def finish_migration(site: SiteSession, update: Update) -> str | None:
    if (update.type, update.slug) != ("plugin", "woocommerce"):
        return None
    answer = site.run_php(Path(__file__).with_name("migrate.php"), {"seconds": SECONDS}, timeout=2 * SECONDS)
    try:
        steps = _Migrated.model_validate(answer)
    except ValidationError:
        raise SiteError("The site's answer cannot be read.") from None
    if steps.left:
        return f"WooCommerce's database migration has {steps.left} steps left, which the site will run unchecked."
    return "Ran WooCommerce's database migration." if steps.done else None


@hookimpl
def siteops_update_steps() -> list[UpdateStep]:
    return [UpdateStep(name="migration", run=finish_migration)]
