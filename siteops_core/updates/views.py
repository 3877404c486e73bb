from sqlalchemy import select

from siteops_core.backups.quicksaves.views import history_endpoint
from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.schemas import Queued
from siteops_core.sites.models import Environment
from siteops_core.updates import holds, logs, policies
from siteops_core.updates.models import Hold, Policy
from siteops_core.updates.rules import change_rules, editable_rules, rules_of
from siteops_core.updates.schemas import (
    FullLog,
    HoldRecord,
    Holds,
    ListedLog,
    NewHold,
    PolicyChange,
    PolicyRecord,
    Rules,
    RulesChange,
)
from siteops_core.wordpress.inventory.operations import start_sync


@endpoint("GET", "/sites/{site_id}/settings", needs=Right.SITES, versioned=editable_rules, finds=["environment"])
def show_update_settings(ctx: Context, environment: Environment) -> Rules:
    """An environment's update settings."""
    return rules_of(ctx, [environment])[environment.environment_id]


@endpoint("PUT", "/sites/{site_id}/settings", needs=Right.SITES, versioned=editable_rules, finds=["environment"])
def save_update_settings(ctx: Context, environment: Environment, body: RulesChange) -> Queued:
    """Save an environment's update settings, and sync it."""
    change_rules(ctx, environment, body.value)
    return Queued(token=start_sync(ctx, [environment]).token)


@endpoint("GET", "/sites/{site_id}/update-logs", needs=Right.SITES, finds=["environment"], refusal="token_invalid")
def list_site_update_logs(ctx: Context, environment: Environment) -> list[ListedLog]:
    """A site's updates, newest first."""
    return logs.update_logs_of(ctx, environment.environment_id)


@history_endpoint("GET", "/update-logs")
def list_update_logs(ctx: Context, environment: Environment) -> list[ListedLog]:
    """An environment's updates, newest first."""
    return logs.update_logs_of(ctx, environment.environment_id)


@history_endpoint("GET", "/update-logs/{hash_before}_{hash_after}")
def show_update_log(ctx: Context, environment: Environment, hash_before: str, hash_after: str) -> FullLog:
    """What one run of updates changed, and what it put back."""
    return logs.full_log(ctx, environment.environment_id, hash_before, hash_after)


@endpoint("GET", "/update-holds", needs=Right.SITES)
def list_update_holds(ctx: Context) -> list[HoldRecord]:
    """The holds that apply to the caller's sites, newest first."""
    found = ctx.db.scalars(on_page(ctx, select(Hold).where(holds.visible(ctx.caller)).order_by(Hold.hold_id.desc())))
    return [HoldRecord.model_validate(each) for each in found]


@endpoint("POST", "/update-holds", needs=Right.SITES)
def create_update_hold(ctx: Context, body: NewHold) -> Holds:
    """Keep a version off the fleet, or, for anyone but an administrator, off the caller's own sites."""
    if placed := holds.place_hold(ctx, ctx.caller, body, body.version, body.reason):
        return Holds(holds=[HoldRecord.model_validate(each) for each in placed])
    raise Forbidden("You manage no account's sites.")


@endpoint("DELETE", "/update-holds/{hold_id}", needs=Right.SITES)
def release_update_hold(ctx: Context, hold: Hold) -> Done:
    """Release a held version."""
    holds.release_hold(ctx, hold)
    return Done()


@endpoint("GET", "/update-policies", needs=Right.STAFF)
def list_update_policies(ctx: Context) -> list[PolicyRecord]:
    """The policies for scheduled updates."""
    found = ctx.db.scalars(on_page(ctx, select(Policy).order_by(Policy.update_policy_id)))
    return [PolicyRecord.model_validate(each) for each in found]


@endpoint("POST", "/update-policies", needs=Right.STAFF)
def save_update_policy(ctx: Context, body: PolicyChange) -> PolicyRecord:
    """Make or change the policy of the installation, an account or a label."""
    return PolicyRecord.model_validate(policies.save_policy(ctx, body))


@endpoint("DELETE", "/update-policies/{update_policy_id}", needs=Right.STAFF)
def delete_update_policy(ctx: Context, policy: Policy) -> Done:
    """Delete an update policy."""
    ctx.db.delete(policy)
    return Done()
