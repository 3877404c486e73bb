"""What limited passwords and staff can do. `tests/access` tries every route for what they cannot."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from siteops_core.updates.models import Update, UpdateLog
from siteops_core.updates.rollouts.models import Rollout, Target, TargetStatus
from siteops_core.updates.rollouts.statuses import count_failure


@pytest.fixture
def fleet(siteops):
    shop, blog = siteops.add_site("shop", production={"password": "hunter2"}), siteops.add_site("blog")
    siteops.admin.post("/labels/add", {"labels": ["Care Plan"], "select": {"site_ids": [shop.site_id]}})
    return shop, blog


def slugs(client):
    return [each["site"] for each in client.get("/sites")]


def run_everywhere(client, **options):
    return client.post("/run/code", {"code": "true", "select": {"environment": "all"}, "async": True}, **options)


def test_a_read_only_password_reads_without_secrets_and_starts_nothing(siteops, fleet):
    shop, _ = fleet
    reader = siteops.admin.limited(read_only=True)

    [environment] = reader.get(f"/sites/{shop.site_id}")["environments"]

    assert (environment["environment_id"], environment["password"]) == (shop.environment_id, "")
    for acts in ("sync/data", "captures/new", "magiclogin", "logs", "phpmyadmin"):
        assert "read-only" in reader.get(f"/sites/{shop.site_id}/production/{acts}", expect=403)["message"]
    assert reader.post("/cli/connect", expect=403)["code"] == "password_limited"
    assert siteops.admin.get("/running") == []


def test_a_password_for_a_label_follows_the_label_and_sees_no_other_job(siteops, fleet):
    shop, blog = fleet
    script, everywhere = siteops.admin.limited(labels=["care plan"]), run_everywhere(siteops.admin)["token"]

    own = run_everywhere(script)["token"]

    assert [task["site_id"] for task in script.get(f"/my-jobs/{own}/tasks")] == [shop.site_id]
    script.get(f"/my-jobs/{everywhere}", expect=404)
    assert [job["token"] for job in script.get("/running")] == [own]
    assert {entry["entity_id"] for entry in script.get("/activity-logs")["items"]} == {shop.site_id}
    siteops.admin.post("/labels/add", {"labels": ["care plan"], "select": {"site_ids": [blog.site_id]}})
    assert slugs(script) == ["blog", "shop"]


def test_a_named_command_needs_the_scope_of_its_area(siteops, fleet):
    backups = siteops.admin.limited(scopes=["backups"])

    job = backups.command("backup", fleet[0].site_id, background=True)

    assert backups.get(f"/my-jobs/{job['token']}")["status"] == "started"
    assert "lacks the scope jobs" in backups.command("run", fleet[0].site_id, value="id", expect=403)["message"]


def test_a_password_for_billing_gets_no_site_s_database_through_an_export(siteops, fleet):
    path, accountant = f"/accounts/{fleet[0].account_id}", siteops.admin.limited(scopes=["billing"])

    for method, end in (("POST", "export?async=true"), ("GET", "exports")):
        assert "lacks the scope backups" in accountant.request(method, f"{path}/{end}", expect=403).text

    assert siteops.admin.limited(scopes=["billing", "backups"]).get(f"{path}/exports") == []


def test_a_password_stops_when_it_expires(siteops, clock):
    week = siteops.admin.limited(name="Week", expires_at=(datetime.now(UTC) + timedelta(days=7)).isoformat())
    week.get("/me")

    clock(days=8)

    assert week.get("/me", expect=401)["code"] == "password_expired"
    assert siteops.admin.get("/me/application-passwords")[-1]["expires_at"]
    assert (
        "future" in siteops.admin.post("/me/application-passwords", {"expires_at": "2020-01-01"}, expect=400)["message"]
    )


def test_no_password_makes_a_wider_one(siteops, fleet):
    shop, blog = fleet
    soon, later = ((datetime.now(UTC) + timedelta(days=days)).isoformat() for days in (1, 2))
    limits = {"scopes": ["sites", "backups"], "site_ids": [shop.site_id], "expires_at": soon}
    maker = siteops.admin.limited(**limits)

    for wider in ({"scopes": None}, {"scopes": ["jobs"]}, {"site_ids": None}, {"labels": ["care plan"]}):
        maker.post("/me/application-passwords", limits | wider, expect=403)
    for wider in ({"expires_at": None}, {"expires_at": later}):
        maker.post("/me/application-passwords", limits | wider, expect=403)
    maker.post("/me/application-passwords", limits | {"site_ids": [blog.site_id]}, expect=400)
    siteops.admin.limited(read_only=True).post("/me/application-passwords", {"read_only": True}, expect=403)

    assert slugs(maker.limited(**limits | {"scopes": ["sites"], "read_only": True})) == ["shop"]


def test_an_empty_or_misspelt_limit_never_means_everything(siteops, fleet):
    for limits in ({"site_ids": []}, {"labels": []}, {"scopes": []}, {"labels": ["care-plan"]}, {"readonly": True}):
        siteops.admin.post("/me/application-passwords", limits, expect=400)
    siteops.admin.put(f"/users/{siteops.user().user_id}", {"role": "staff", "sites": {}}, expect=400)


def test_staff_have_all_sites_or_some_and_a_role_can_be_taken_back(siteops, fleet):
    shop, blog = fleet
    member = siteops.staff()
    path = f"/users/{member.user_id}"
    assert slugs(member) == ["blog", "shop"]
    assert member.get(f"/accounts/{shop.account_id}")["account"]["plan"] == {}
    assert member.get("/security-threats") and member.get("/users") == member.get("/invoices") == []
    assert "staff" in member.get("/me")["rights"] and "admin" not in member.get("/me")["rights"]

    record = siteops.admin.put(path, {"sites": {"site_ids": [blog.site_id]}})
    assert slugs(member) == ["blog"]
    assert member.get("/security-threats")["fleet_size"] == 1
    member.get("/malware-findings", expect=403)
    member.get(f"/sites/{blog.site_id}/production/session-snapshots")
    assert siteops.admin.put(path, record)["sites"]["site_ids"] == [blog.site_id]

    assert siteops.admin.put(path, {"role": "customer"})["sites"] is None
    assert slugs(member) == []


def test_an_administrator_is_made_and_unmade_only_by_another(siteops):
    new = {"login": "second", "email": "second@example.test", "role": "administrator"}
    second = siteops.admin.post("/users", new)["user_id"]

    assert siteops.admin.get(f"/users/{second}")["roles"] == ["administrator"]
    siteops.admin.put(f"/users/{siteops.admin.user_id}", {"role": "staff"}, expect=403)
    assert siteops.admin.put(f"/users/{second}", {"role": "staff"})["role"] == "staff"
    assert "Made second staff" in [entry["description"] for entry in siteops.activity()]


def test_a_read_only_password_gets_no_secret_by_asking_for_one_field(siteops, fleet):
    path, reader = f"/sites/{fleet[0].site_id}", siteops.admin.limited(read_only=True)
    siteops.admin.post(path, {"details": {"environment_vars": [{"key": "LICENCE", "value": "hunter2"}]}})

    for field in siteops.admin.get(path):
        assert "hunter2" not in reader.request("GET", f"{path}?field={field}").text, field
    assert reader.get(f"{path}?field=site")["data"] == "shop"


def test_a_limited_password_cannot_give_a_site_to_others_by_editing_it(siteops, fleet):
    shop, blog = fleet
    script, outsider = siteops.admin.limited(scopes=["sites"]), siteops.user(account=blog.account_id)
    staff = siteops.staff(labels=["care plan"])

    for change in ({"customer_id": blog.account_id}, {"shared_with": [blog.account_id]}):
        refused = script.put("/sites/update", {"value": {"site_id": shop.site_id, **change}}, expect=403)
        assert refused["code"] == "password_limited"
    script.post(f"/sites/{blog.site_id}", {"details": {"labels": ["care plan"]}}, expect=403)

    assert (slugs(outsider), slugs(staff)) == (["blog"], ["shop"])
    as_it_is = {"site_id": shop.site_id, "customer_id": shop.account_id, "shared_with": []}
    script.put("/sites/update", {"value": as_it_is | {"name": "renamed.test"}})


def test_a_scheduled_script_keeps_to_the_limits_of_its_password(siteops, fleet, clock):
    shop, blog = fleet
    siteops.admin.post("/labels/add", {"labels": ["care plan"], "select": {"site_ids": [blog.site_id]}})
    script = siteops.admin.limited(labels=["care plan"], expires_at="2090-06-01T00:00:00Z")
    soon, late = ({"date": date, "time": "12:00", "timezone": "UTC"} for date in ("2090-01-01", "2090-07-01"))
    for site in fleet:
        body = {"environment_id": site.environment_id, "code": "true"}
        script_id = script.post("/scripts/schedule", body | {"run_at": soon})["script_id"]
    assert "expires" in script.post("/scripts/schedule", body | {"run_at": late}, expect=403)["message"]
    script.post(f"/scripts/{script_id}", {"run_at": late}, expect=403)
    siteops.admin.post("/labels/remove", {"labels": ["care plan"], "select": {"site_ids": [blog.site_id]}})

    clock(datetime(2090, 1, 2, tzinfo=UTC))
    siteops.run_recurring("start-scheduled-scripts")

    [job] = siteops.admin.get("/running")
    assert [task["site_id"] for task in siteops.admin.get(f"/my-jobs/{job['token']}/tasks")] == [shop.site_id]


def test_whoever_has_only_some_sites_cannot_get_a_version_held_on_all(siteops, fleet):
    shop, _ = fleet
    siteops.sync(shop, core="6.8", plugins=[], themes=[])
    callers = [siteops.staff(labels=["care plan"]), siteops.admin.limited(site_ids=[shop.site_id]), siteops.staff()]

    for number, caller in enumerate(callers):
        rollout_id = caller.post("/rollouts", {"type": "core", "version": f"7.{number}"})["rollout_id"]
        caller.post(f"/rollouts/{rollout_id}/start")
        with siteops.installation.writing() as ctx:
            blank = dict.fromkeys(("hash_before", "hash_after", "core", "core_previous"), "")
            log = UpdateLog(environment_id=shop.environment_id, task_id=number, plugin_count=0, theme_count=0, **blank)
            blank = dict.fromkeys(("slug", "file", "version_before", "version"), "")
            ctx.db.add(tried := Update(log=log, type="core", health_before={}, **blank))
            ctx.db.flush()
            target = ctx.db.scalars(select(Target).filter_by(rollout_id=rollout_id)).one()
            target.status, target.update_id = TargetStatus.ROLLED_BACK, tried.update_id
            count_failure(ctx, ctx.db.get_one(Rollout, rollout_id))

    held = {each["version"]: each["account_id"] for each in siteops.admin.get("/update-holds")}
    assert held == {"7.0": shop.account_id, "7.1": shop.account_id, "7.2": None}
