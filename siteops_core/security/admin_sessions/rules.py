"""What is suspicious about one snapshot, given the one before it."""

import re
from collections.abc import Collection, Iterable, Iterator

from siteops_core.security.admin_sessions.schemas import Anomaly, CapableAccount, Signal, Tier
from siteops_core.wordpress.inventory.readings import TAKEOVER_CAPABILITIES
from siteops_core.wordpress.inventory.terms import Severity

_ON_OTHER_SITE = re.compile(r" on site \d+$")


def anomalies_in(new: Signal, old: Signal | None, expected: Collection[str] = ()) -> list[Anomaly]:
    """Worst first. `expected` are the logins that we have made powerful ourselves."""
    found = [*_injected_capabilities(new, old or Signal())]
    if old is not None:
        old = _widened(old, new) if new.covers_network and not old.covers_network else old
        found += [*_new_accounts(new, old, expected), *_roles(new, old), *_new_super_admins(new, old)]
        found += _spikes("Administrators", new.administrator, old.administrator)
        found += _spikes("Admin-capable users", new.admin_capable, old.admin_capable)
    return found


def _widened(old: Signal, new: Signal) -> Signal:
    """The first sight of a network's other sites is their baseline."""
    is_other = _ON_OTHER_SITE.search
    roles = {name: each for name, each in new.redefined_role_audit.items() if is_other(name)}
    known = {
        "accounts": [*old.accounts, *(each for each in new.accounts if is_other(each.login))],
        "admin_capable_roles": [*old.admin_capable_roles, *roles],
        "redefined_role_audit": old.redefined_role_audit | roles,
    }
    return old.model_copy(update=known)


def _injected_capabilities(new: Signal, old: Signal) -> Iterator[Anomaly]:
    known = {user.user_id for user in old.injected_users}
    for user in {each.user_id: each for each in new.injected_users if each.user_id not in known}.values():
        name = f"{user.user_id} ({user.login})" if user.login else user.user_id
        roles = _listed(user.base_roles or user.roles) or "no role"
        said = f"User {name}, with {roles}, was directly granted {_listed(user.injected_caps) or 'capabilities'}."
        yield Anomaly(type="injected_caps", severity=Severity.CRITICAL, detail=said)


def own_login(account: CapableAccount) -> str:
    return _ON_OTHER_SITE.sub("", account.login)


def _new_accounts(new: Signal, old: Signal, expected: Collection[str]) -> Iterator[Anomaly]:
    known = {each.login for each in old.accounts} | {each.login for each in new.accounts if own_login(each) in expected}
    for account in {each.login: each for each in new.accounts if each.login not in known}.values():
        said = f"New {'administrator' if account.is_admin else 'admin-capable account'}: {account.login}."
        yield Anomaly(type="new_admin_capable_account", severity=Severity.HIGH, detail=said)


def _roles(new: Signal, old: Signal) -> Iterator[Anomaly]:
    for role, capabilities in new.redefined_role_audit.items():
        gained = set(capabilities).intersection(TAKEOVER_CAPABILITIES) - set(old.redefined_role_audit.get(role, ()))
        if gained:
            said = f"The role {role} gained {_listed(sorted(gained))}."
            yield Anomaly(type="role_cap_escalation", severity=Severity.HIGH, detail=said)
    for role in sorted(set(new.admin_capable_roles) - {"administrator", *old.admin_capable_roles}):
        said = f"The role {role} can now take the site over."
        yield Anomaly(type="new_admin_capable_role", severity=Severity.HIGH, detail=said)


def _new_super_admins(new: Signal, old: Signal) -> Iterator[Anomaly]:
    for login in sorted(set(new.super_admins) - set(old.super_admins)):
        yield Anomaly(type="new_super_admin", severity=Severity.HIGH, detail=f"New super admin: {login}.")


def _spikes(who: str, new: Tier, old: Tier) -> Iterator[Anomaly]:
    if new.unique_ips >= max(old.unique_ips + 4, 2 * old.unique_ips):
        said = f"{who} are signed in from {new.unique_ips} addresses, up from {old.unique_ips}."
        yield Anomaly(type="admin_ip_spike", severity=Severity.MEDIUM, detail=said)
    if new.active_sessions >= max(old.active_sessions + 8, 3 * old.active_sessions):
        said = f"{who} have {new.active_sessions} sessions, up from {old.active_sessions}."
        yield Anomaly(type="admin_session_spike", severity=Severity.MEDIUM, detail=said)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)[:300]
