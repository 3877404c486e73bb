from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from siteops_core.backups.models import Backup, Reason
from siteops_core.backups.repositories import repository_of
from siteops_core.base.clock import now
from siteops_core.domains.models import Domain
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.sites.models import Environment
from siteops_core.updates.rollouts.models import Rollout, Status
from tests.fakes.security_vendors import advisory, feed

LOGIN = {"address": "127.0.0.1", "username": "web"}
SIZES = ("file_count", "unreadable_count", "file_bytes", "database_bytes", "bytes_moved", "bytes_added")


def concerns(client):
    return [(each["kind"], each["name"].removesuffix(".example.test")) for each in client.get("/attention")["concerns"]]


def site_backed_up(siteops, slug, hours_ago, *, is_complete=True, error="", age_days=30):
    site = siteops.add_site(slug, production=LOGIN)
    with siteops.installation.writing() as ctx:
        environment = ctx.db.get_one(Environment, site.environment_id)
        environment.created_at = now() - timedelta(days=age_days)
        (repository := repository_of(ctx, environment)).error = error
        if hours_ago is not None:
            own = {"site_id": site.site_id, "environment_id": site.environment_id, "repository": repository}
            taken = {"created_at": now() - timedelta(hours=hours_ago), "is_complete": is_complete}
            fixed = {"reason": Reason.REGULAR, "contents_sha256": "", **dict.fromkeys(SIZES, 0)}
            ctx.db.add(Backup(backup_id=slug, **own, **taken, **fixed))
    return site


def test_a_backup_is_a_concern_once_it_fails_or_two_intervals_have_passed(siteops):
    site_backed_up(siteops, "fresh", 47)
    site_backed_up(siteops, "late", 49)
    site_backed_up(siteops, "failing", 1, error="The disk is full.")
    site_backed_up(siteops, "damaged", 1, is_complete=False)
    site_backed_up(siteops, "new", None, age_days=1)
    for slug, settings in (("weekly", {"active": True, "interval": "weekly"}), ("off", {"active": False})):
        siteops.admin.post(f"/sites/{site_backed_up(siteops, slug, 100).site_id}/backup", {"settings": settings})

    siteops.run_recurring("alerts")
    reply = siteops.admin.get("/attention")

    assert [(each["name"], each["detail"]) for each in reply["concerns"]] == [
        ("damaged.example.test", "It has never been backed up"),
        ("failing.example.test", "The disk is full."),
        ("late.example.test", "Its backup is overdue"),
    ]
    assert (reply["sites"], reply["backed_up"], reply["advisories"]) == (7, 3, "missing")


@pytest.mark.one_database
def test_a_site_is_not_ok_while_its_monitor_is_cut_off_or_late(siteops, visit):
    sites = {slug: siteops.add_site(slug) for slug in ("watched", "cut-off", "late")}
    for slug, site in sites.items():
        siteops.sync(site, core="6.8")
        due_at = now() - timedelta(minutes=20 * (slug == "late"))
        with siteops.installation.writing() as ctx:
            ctx.db.merge(
                Monitor(environment_id=site.environment_id, due_at=due_at, state=State.UP, cut_off=slug == "cut-off")
            )
    member = siteops.user(account=sites["late"].account_id)
    assert member.get("/attention")["unchecked"] == [sites["late"].environment_id]

    dashboard = visit(siteops.admin)
    expect(dashboard.page.get_by_text("no current answer for 2 environments")).to_be_visible()
    dashboard.page.get_by_role("link", name="Sites", exact=True).click()

    expect(dashboard.page.locator("span.health")).to_have_text(["Not checked", "Not checked", "OK"])


def test_each_caller_gets_the_concerns_within_their_reach_most_urgent_first(siteops):
    shop, blog = siteops.add_site("shop", production=LOGIN), siteops.add_site("blog")
    siteops.sync(shop, plugins=[{"name": "forms", "title": "Forms", "version": "1.0", "status": "active"}])
    siteops.cli("advisories", "import", "-", input=feed(advisory("forms", "1.0")))
    siteops.admin.post("/rollouts", {"type": "plugin", "slug": "forms", "version": "2.0"})
    for name in ("soon.example", "later.example"):
        siteops.admin.post("/domains", {"name": name, "account_id": shop.account_id, "create_dns_zone": False})
    with siteops.installation.writing() as ctx:
        for name, days in (("soon.example", 29), ("later.example", 31)):
            ctx.db.execute(update(Domain).filter_by(name=name).values(expires_at=now() + timedelta(days=days)))
        for site, state, days in ((shop, State.UP, 13), (blog, State.DOWN, 15)):
            ends = now() + timedelta(days=days)
            ctx.db.merge(
                Monitor(environment_id=site.environment_id, due_at=now(), state=state, certificate_expires_at=ends)
            )
        ctx.db.execute(update(Environment).values(monitor_enabled=True))
        ctx.db.execute(update(Rollout).values(status=Status.HALTED))
        ctx.db.get_one(Environment, blog.environment_id).sync_error = "Connection refused"

    siteops.run_recurring("alerts")

    assert concerns(siteops.admin) == [
        ("down", "blog"),
        ("rollout", "plugin forms 2.0"),
        ("vulnerable", "shop"),
        ("unreachable", "blog"),
        ("certificate", "shop"),
        ("domain", "soon.example"),
    ]
    totals = siteops.admin.get("/attention")
    assert [totals[name] for name in ("sites", "monitored", "up", "advisories")] == [2, 2, 1, "current"]
    assert concerns(siteops.user(account=shop.account_id, level="sites-only")) == [("certificate", "shop")]
    assert concerns(siteops.user(account=shop.account_id, level="domains-only")) == [("domain", "soon.example")]
    siteops.admin.delete(f"/sites/{blog.site_id}")
    assert "blog" not in dict(concerns(siteops.admin)).values()
