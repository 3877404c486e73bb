"""Seeds a fleet: for every 3,000 sites, 4,500 environments, 1,000 accounts and 100,000 activity rows.

Each environment has about 30 plugins, skewed over 2,000 slugs with 5 versions each, and 3 themes.
"""

import hashlib
import itertools
import random
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import insert, select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.organization.accounts.members import set_level
from siteops_core.organization.accounts.models import Account, Level
from siteops_core.organization.activity.models import Activity
from siteops_core.organization.users.application_passwords import issue_application_password
from siteops_core.organization.users.identity import NewUser, add_user
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.components import LISTED, ComponentType
from siteops_core.wordpress.inventory.models import Component, Install

PLUGINS = [f"plugin-{number}" for number in range(2000)]
THEMES = [f"theme-{number}" for number in range(200)]
POPULARITY = list(itertools.accumulate(1 / (rank + 1) for rank in range(len(PLUGINS))))
COMMON_PLUGIN = "plugin-8"
CUSTOMER_SITES = 5


@dataclass(frozen=True)
class Fleet:
    admin: tuple[str, str]
    customer: tuple[str, str]
    site_id: int
    environment_id: int


def components(chance, kind):
    if kind is ComponentType.THEME:
        slugs = chance.sample(THEMES, 3)
    else:
        slugs = set(chance.choices(PLUGINS, cum_weights=POPULARITY, k=35))
    for slug in sorted(slugs):
        version = f"1.{chance.randrange(5)}.0"
        yield {
            "name": slug,
            "title": slug.title(),
            "status": "active" if chance.random() < 0.85 else "inactive",
            "version": version,
            "hash": hashlib.sha256(f"{slug} {version}".encode()).hexdigest(),
        }


def reading(chance):
    """What a sync of one environment posts."""
    return {
        "core": f"6.{chance.randrange(5, 9)}.1",
        "database_password": "a database password",
        "token": "0123456789abcdef0123456789abcdef",
        "users": [{"ID": number, "user_login": f"user{number}", "roles": "editor"} for number in range(1, 6)],
        "details": {"php_version": "8.2", "db_size": str(chance.randrange(10**9)), "default_role": "subscriber"},
    }


def seed(installation, site_count):
    chance = random.Random(1)
    with installation.writing() as ctx:
        accounts = _insert(ctx, Account.account_id, [{"name": f"Account {n}"} for n in range(site_count // 3 + 1)])
        owners = [accounts[0] if n < CUSTOMER_SITES else chance.choice(accounts[1:]) for n in range(site_count)]
        sites = _insert(ctx, Site.site_id, [_site(number, account) for number, account in enumerate(owners)])
        named = [(site, "Production") for site in sites] + [(site, "Staging") for site in sites[::2]]
        environments = _insert(ctx, Environment.environment_id, [_environment(chance, *each) for each in named])
        _seed_installs(ctx, chance, environments)
        _seed_activity(ctx, chance, list(zip(sites, owners, strict=True)))
        admin = add_user(ctx, NewUser(login="admin", email="admin@example.test"), is_admin=True)
        customer = add_user(ctx, NewUser(login="customer", email="customer@example.test"))
        set_level(ctx, ctx.db.get_one(Account, accounts[0]), customer.user_id, Level.OWNER)
        logins = [(user.username, issue_application_password(ctx, user, "Benchmark")[1]) for user in (admin, customer)]
    if not installation.database.is_sqlite:
        with installation.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")  # As autovacuum soon would.
    return Fleet(*logins, sites[0], environments[0])


def _insert(ctx, key, rows):
    ctx.db.execute(insert(key.class_), rows)
    return ctx.db.scalars(select(key).order_by(key)).all()


def _site(number, account):
    details = {"backup_settings": {"active": True, "interval": "daily", "mode": "direct"}}
    names = {"name": f"site{number}.example.test", "site": f"site{number}"}
    return {**names, "account_id": account, "customer_id": account, "provider": "ssh", "details": details}


def _environment(chance, site, name):
    login = {"address": "127.0.0.1", "port": 9, "username": f"site{site}", "password": "a password"}
    shown = {"home_url": f"https://{name.lower()}.site{site}.example.test", "php_version": "8.2"}
    return {"site_id": site, "environment": name, **login, **shown, **reading(chance)}


def _seed_installs(ctx, chance, environments):
    catalogue = [(ComponentType.PLUGIN, slug) for slug in PLUGINS] + [(ComponentType.THEME, slug) for slug in THEMES]
    rows = [{"type": kind, "slug": slug, "title": slug.title()} for kind, slug in catalogue]
    ids = dict(zip((slug for _, slug in catalogue), _insert(ctx, Component.component_id, rows), strict=True))
    for start in range(0, len(environments), 1000):
        installs = [
            {"environment_id": environment, "component_id": ids[each["name"]], "file": ""}
            | {name: each[name] for name in ("version", "status", "hash")}
            for environment in environments[start : start + 1000]
            for kind in LISTED.values()
            for each in components(chance, kind)
        ]
        ctx.db.connection().execute(insert(Install), installs)


def _seed_activity(ctx, chance, sites):
    count, end = len(sites) * 100 // 3, now()
    shared = {"user_id": 0, "needs": Right.SITES, "action": "updated", "entity_type": "site", "description": "Edited"}
    for start in range(0, count, 10_000):
        rows = [
            {**shared, "account_id": account, "payer_id": account, "entity_id": site, "entity_name": f"site{site}"}
            | {"created_at": end - timedelta(minutes=count - number)}
            for number in range(start, min(count, start + 10_000))
            for site, account in [chance.choice(sites)]
        ]
        ctx.db.connection().execute(insert(Activity), rows)
