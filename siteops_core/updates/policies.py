"""Policies for the installation, an account or a label, and what they come to with an environment's own rules."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Text, cast, false, select

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.organization.accounts.models import Account
from siteops_core.sites.models import Environment, Site, label_key, labels_in
from siteops_core.updates.models import Policy, UpdateRules
from siteops_core.updates.rules import own_rules
from siteops_core.updates.schemas import PolicyChange, Rules, Window

_SETTINGS = ("wait_days", "approve_major", "window")


@dataclass(frozen=True)
class FleetRules:
    usual: Rules
    special: dict[int, Rules]
    """By environment id, for those that may differ from the usual. Those that are alike share one object."""

    def of(self, environment_id: int) -> Rules:
        return self.special.get(environment_id, self.usual)


def rules_in_force(ctx: Context, chosen: ColumnElement[bool]) -> FleetRules:
    """For the environments that meet a condition on `Environment` and `Site`."""
    policies = ctx.db.scalars(select(Policy).order_by(Policy.update_policy_id)).all()
    general = [each for each in policies if not (each.account_id or each.label)]
    by_account = {each.account_id: each for each in policies if each.account_id}
    by_label = [each for each in policies if each.label]
    labels = Site.details["labels"]
    is_special = (
        ~Environment.updates_enabled
        | (cast(Environment.updates_exclude_plugins, Text) != "[]")
        | (cast(Environment.updates_exclude_themes, Text) != "[]")
        | UpdateRules.environment_id.is_not(None)
        | Site.account_id.in_(by_account)
        | Site.customer_id.in_(by_account)
        | (labels.as_string().is_not(None) if by_label else false())
    )
    switches = Environment.updates_enabled, Environment.updates_exclude_plugins, Environment.updates_exclude_themes
    wanted = select(Environment.environment_id, *switches, Site.account_id, Site.customer_id, UpdateRules)
    wanted = wanted.add_columns(labels.label("labels")).select_from(Environment).join(Site).outerjoin(UpdateRules)
    special: dict[int, Rules] = {}
    alike: dict[tuple[object, ...], Rules] = {}
    for row in ctx.db.execute(wanted.where(chosen, is_special)).all():
        accounts = [by_account[each] for each in (row.account_id, row.customer_id) if each in by_account]
        labelled = [each for each in by_label if label_key(each.label) in labels_in(row.labels)]
        if (key := (repr(row[1:4]), row.UpdateRules, *accounts, *labelled)) not in alike:
            alike[key] = _under(own_rules(row, row.UpdateRules), [*general, *accounts, *labelled])
        special[row.environment_id] = alike[key]
    return FleetRules(_under(Rules(), general), special)


def _under(rules: Rules, policies: list[Policy]) -> Rules:
    """A later policy goes over an earlier one, and the environment's own rules over all."""
    for name in _SETTINGS:
        given = [value for each in policies if (value := getattr(each, name)) is not None]
        if given and getattr(rules, f"updates_{name}") is None:
            setattr(rules, f"updates_{name}", Window.model_validate(given[-1]) if name == "window" else given[-1])
    return rules


def save_policy(ctx: Context, change: PolicyChange) -> Policy:
    if change.account_id and ctx.db.get(Account, change.account_id) is None:
        raise Invalid("account_id", "must name an account")
    alike = ctx.db.scalars(select(Policy).filter_by(account_id=change.account_id).with_for_update())
    policy = next((each for each in alike if each.label.casefold() == change.label.casefold()), None)
    policy = policy or Policy(account_id=change.account_id, label=change.label)
    given = change.model_dump()
    for name in change.model_fields_set.intersection(_SETTINGS):
        setattr(policy, name, given[name])
    ctx.db.add(policy)
    ctx.db.flush()
    return policy


@finder("update_policy_id")
def find_policy(ctx: Context, lookup: Lookup) -> Policy:
    if ctx.caller.has_all_sites and (policy := ctx.db.get(Policy, lookup.id)):
        return policy
    raise NotFound(f"There is no update policy {lookup.id}.")
