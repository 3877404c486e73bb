"""A page of a list is that part of the whole list, and only it is read."""

from sqlalchemy import update

from siteops_core.organization.accounts.models import Account
from siteops_core.sites.models import Environment

SLUGS = ("delta", "alpha", "echo", "bravo", "charlie")
CUT_IN_SQL = (
    *("sites?", "environments?", "accounts?", "users?", "uptime?", "process-logs?", "site-audits?", "wordpress-users?"),
    *("rollouts?", "alerts?", "update-holds?", "component-sites?slug=cache&", "checksum-failures?status=unknown&"),
    "security-threats/affected-sites?slug=cache&version=1.0&",
)


def second_page(siteops, path):
    """The statements that it took."""
    whole = siteops.admin.get(f"/{path}")
    with siteops.statements() as statements:
        page = siteops.admin.request("GET", f"/{path}page=2&per_page=2")

    assert len(page.json) == 2 and page.json == whole[2:4], path
    assert page.headers["X-Total-Count"] == str(len(whole)), path
    return statements


def test_a_page_is_the_same_as_that_part_of_the_whole_list(siteops):
    for slug in SLUGS:
        site = siteops.add_site(slug, name=f"{slug.title()}.test", staging={})
        siteops.user(account=site.account_id)
        siteops.admin.post("/process-logs", {"description": slug, "site_ids": [site.site_id]})
        siteops.admin.post("/site-audits/request", {"site_id": site.site_id, "environment": "Production"})
        users, plugins = [{"ID": 1, "user_login": slug, "roles": "editor"}], [{"name": "cache", "version": "1.0"}]
        siteops.sync(site, core="6.8", plugins=plugins, themes=[], users=users)
        siteops.admin.post("/rollouts", {"type": "core", "version": "7.0"})
        siteops.admin.post("/update-holds", {"type": "plugin", "slug": slug, "version": "2.0"})
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Environment).values(sync_error="Refused"))
    siteops.run_recurring("alerts")

    for path in CUT_IN_SQL:
        assert any("LIMIT" in each for each in second_page(siteops, path)), path


def test_a_page_of_alerts_counts_only_those_in_the_state_asked_for(siteops, clock):
    for slug in SLUGS:
        siteops.add_site(slug, name=slug.title() if slug < "c" else slug)
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Environment).values(sync_error="Refused"))
    siteops.run_recurring("alerts")
    alpha, bravo, charlie, *_ = (each["alert_id"] for each in siteops.admin.get("/alerts"))
    for known in (alpha, bravo):
        siteops.admin.post(f"/alerts/{known}/acknowledge")
    siteops.admin.post(f"/alerts/{bravo}/snooze", {"hours": 5})
    siteops.admin.post(f"/alerts/{charlie}/snooze", {"hours": 1})
    clock(hours=2)

    def first_page(state):
        page = siteops.admin.request("GET", f"/alerts?state={state}&per_page=2")
        return [each["name"] for each in page.json], page.headers["X-Total-Count"]

    assert first_page("raised") == (["charlie", "delta"], "3")
    assert first_page("acknowledged") == (["Alpha"], "1")
    assert first_page("snoozed") == (["Bravo"], "1")


def test_a_plan_that_cannot_be_read_leaves_no_gap_in_a_page_of_subscriptions(siteops):
    renewing = {"name": "Care", "price": "10", "next_renewal": "2099-01-01 00:00:00"}
    plans = {"Able": renewing | {"price": "ten"}, "Baker": {"name": "Care"}} | dict.fromkeys(SLUGS, renewing)
    with siteops.installation.writing() as ctx:
        ctx.db.add_all(Account(name=name, plan=plan) for name, plan in plans.items())

    assert [each["name"] for each in siteops.admin.get("/subscriptions")] == sorted(SLUGS)
    second_page(siteops, "subscriptions?")
