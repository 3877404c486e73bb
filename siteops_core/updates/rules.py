"""What each environment allows: its switch, exclusions, core policy and maintenance window."""

from collections.abc import Sequence
from typing import Any, Protocol

from sqlalchemy import Row, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Environment
from siteops_core.updates.models import CorePolicy, UpdateRules
from siteops_core.updates.schemas import PageText, Rules, Window
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.versions import compare, version_key

SWITCHED_OFF = "Updates are switched off for this environment."
WINDOW_CLOSED = "The maintenance window is closed."
NO_PACKAGE = "It is offered without a package. Its licence may have expired."


class Named(Protocol):
    type: ComponentType
    slug: str


def rules_of(ctx: Context, environments: Sequence[Environment]) -> dict[int, Rules]:
    """Their own, by environment id. `policies.rules_in_force` adds what they leave open."""
    wanted = select(UpdateRules).where(UpdateRules.environment_id.in_([each.environment_id for each in environments]))
    stored = {row.environment_id: row for row in ctx.db.scalars(wanted)}
    return {each.environment_id: own_rules(each, stored.get(each.environment_id)) for each in environments}


def own_rules(environment: Environment | Row[*tuple[Any, ...]], row: UpdateRules | None) -> Rules:
    return Rules.model_construct(
        updates_enabled=environment.updates_enabled,
        updates_exclude_plugins=environment.updates_exclude_plugins,
        updates_exclude_themes=environment.updates_exclude_themes,
        updates_core=row.core if row else CorePolicy.ALL,
        updates_window=Window.model_validate(row.window) if row and row.window else None,
        updates_wait_days=row.wait_days if row else None,
        updates_approve_major=row.approve_major if row else None,
        updates_page_texts=[PageText.model_validate(each) for each in (row and row.page_texts) or ()],
    )


def editable_rules(ctx: Context, environment: Environment) -> dict[str, Any]:
    return rules_of(ctx, [environment])[environment.environment_id].model_dump(mode="json")


def change_rules(ctx: Context, environment: Environment, rules: Rules) -> None:
    ctx.locked(environment)
    for name in rules.model_fields_set & {"updates_enabled", "updates_exclude_plugins", "updates_exclude_themes"}:
        setattr(environment, name, getattr(rules, name))
    row = ctx.db.get(UpdateRules, environment.environment_id)
    row = row or UpdateRules(environment_id=environment.environment_id, core=CorePolicy.ALL)
    given = rules.model_dump()
    for name in ("core", "window", "wait_days", "approve_major", "page_texts"):
        if f"updates_{name}" in rules.model_fields_set:
            setattr(row, name, given[f"updates_{name}"])
    ctx.db.add(row)
    said = f"Saved the update settings of {environment.label}"
    record(ctx, environment.site.subject, Action.UPDATED, said, **rules.model_dump(mode="json", exclude_unset=True))


def in_window(rules: Rules) -> bool:
    return rules.updates_window is None or rules.updates_window.is_open(now())


def why_not_now(rules: Rules) -> str | None:
    if not rules.updates_enabled:
        return SWITCHED_OFF
    return None if in_window(rules) else WINDOW_CLOSED


def why_excluded(rules: Rules, component: Named, installed: str, version: str | None) -> str | None:
    """`version` is None while it is not known."""
    if component.type is not ComponentType.CORE:
        excluded = (
            rules.updates_exclude_plugins if component.type is ComponentType.PLUGIN else rules.updates_exclude_themes
        )
        slugs = {each.partition("/")[0].removesuffix(".php").casefold() for each in excluded}
        is_excluded = component.slug.removesuffix(".php").casefold() in slugs
        return "It is excluded from updates in this environment." if is_excluded else None
    if rules.updates_core is CorePolicy.NONE:
        return "Core is excluded from updates in this environment."
    if rules.updates_core is CorePolicy.MINOR and version and version_key(version)[:2] != version_key(installed)[:2]:
        return "This environment takes only minor releases of core."
    return None


def why_not_newer(installed: str, version: str | None) -> str | None:
    return f"It already has version {installed}." if version and compare(installed, version) >= 0 else None


def is_major(kind: ComponentType, installed: str, version: str) -> bool:
    """WordPress itself counts 6.8 to 6.9 as a major step."""
    parts = 2 if kind is ComponentType.CORE else 1
    return installed.split(".")[:parts] != version.split(".")[:parts]
