"""Applying the defaults for new sites: the installation's, then the paying account's, then the customer's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.commands.operations import run_code
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import CHANGING, operation
from siteops_core.jobs.recipes.models import Recipe
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.accounts.defaults import Defaults, DefaultUser
from siteops_core.organization.accounts.models import Account, Membership
from siteops_core.organization.configuration.reading import global_defaults
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.results import checked
from siteops_core.wordpress.tools.syncing import refresh

SCRIPT = Path(__file__).parent / "remote" / "defaults.php"


@dataclass
class Plan:
    email: str = ""
    timezone: str = ""
    users: list[DefaultUser] = field(default_factory=list)
    recipes: dict[int, Recipe] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, ctx: Context, defaults: Defaults, account_id: int | None = None) -> None:
        self.email, self.timezone = defaults.email or self.email, defaults.timezone or self.timezone
        self.users += defaults.users
        usable = select(Recipe).where(Recipe.recipe_id.in_(defaults.recipes))
        if account_id:
            # A customer may name any id in their defaults, and would read the recipe on their own server.
            members = select(Membership.user_id).where(Membership.account_id == account_id)
            usable = usable.where(Recipe.public | Recipe.user_id.in_(members))
        found = {recipe.recipe_id: recipe for recipe in ctx.db.scalars(usable)}
        for recipe_id in defaults.recipes:
            if recipe_id in found:
                self.recipes[recipe_id] = found[recipe_id]
            else:
                self.notes.append(f"Skipped recipe {recipe_id}: it is gone, or neither public nor a member's own.")


class Applied(BaseModel):
    done: list[str]
    faults: list[str]


@site_command("deploy-defaults")
def start_deploying_defaults(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Apply the defaults for new sites."""
    return start_job(ctx, deploy_defaults, None, targets)


@site_command("new")
def start_setting_up(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Apply the defaults for new sites, and then read what the site runs."""
    return start_job(ctx, set_up_new_site, None, targets)


@operation("deploy-defaults", lane=Lane.COMMAND)
def deploy_defaults(work: Work, _: None) -> None:
    with work.reading() as ctx:
        plan = _plan(ctx, work.environment.site)
    applied = Applied(done=[], faults=[])
    if plan.email or plan.timezone or plan.users:
        wanted = {"email": plan.email, "timezone": plan.timezone, "users": [user.model_dump() for user in plan.users]}
        applied = checked(Applied, run_php(work.connection, SCRIPT, wanted))
    for line in [*plan.notes, *applied.done] or ([] if plan.recipes or applied.faults else ["Nothing to change."]):
        work.say(line)
    for recipe in plan.recipes.values():
        work.say(f"Recipe: {recipe.title}")
        run_code(work, recipe.content)
    if applied.done or plan.recipes:
        purge_caches(work)
    if applied.faults:
        raise Failed(" ".join(applied.faults)[:2000])


@operation("new", lane=Lane.COMMAND, locks=[CHANGING, *refresh.locks])
def set_up_new_site(work: Work, _: None) -> None:
    try:
        deploy_defaults(work, None)
    finally:
        refresh(work, None)


def _plan(ctx: Context, site: Site) -> Plan:
    plan = Plan()
    plan.add(ctx, global_defaults(ctx))
    for account_id in dict.fromkeys(filter(None, [site.account_id, site.customer_id])):
        if account := ctx.db.get(Account, account_id):
            plan.add(ctx, Defaults.model_validate(account.defaults), account_id)
    return plan
