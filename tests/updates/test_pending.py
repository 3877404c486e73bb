"""What is pending, the policies, and what the schedule plans."""

import json
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from siteops_core.base.clock import now
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.pending.applying import rollout_of
from siteops_core.updates.pending.schemas import PendingUpdate
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.models import Origin, Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.planning import plan_rollout
from siteops_core.updates.rules import NO_PACKAGE
from siteops_core.wordpress.components import ComponentType
from tests.fakes.security_vendors import advisory, feed
from tests.fakes.server import Answer, FakeServer
from tests.harness.clients import eventually
from tests.updates.offers import offered
from tests.updates.test_safe_updates import PAID_UPDATER
from tests.updates.update_server import FATAL

FORMS = {"type": "plugin", "slug": "forms", "version": "1.1"}


def pending(client):
    listed = client.get("/updates")
    assert all(PendingUpdate.model_validate(each) for each in listed)
    return {each["slug"]: each for each in listed}


def blockers(client, slug):
    return {each["site_id"]: each["blocked_by"] for each in pending(client)[slug]["environments"]}


def planned(siteops):
    siteops.run_recurring("plan-updates")
    return {each["slug"]: each for each in reversed(siteops.admin.get("/rollouts"))}


def waves(rollout):
    return {each["site_id"]: each["wave"] for each in rollout["targets"] if each["status"] == "pending"}


def set_rules(siteops, site, **value):
    siteops.admin.put(f"/sites/{site.site_id}/settings", {"value": value})


def concerns(siteops, kind):
    siteops.run_recurring("alerts")
    return {each["name"] for each in siteops.admin.get("/attention")["concerns"] if each["kind"] == kind}


def break_the_canary(siteops, site):
    with siteops.installation.writing() as ctx:
        target = ctx.db.scalars(select(Target).filter_by(environment_id=site.environment_id)).one()
        facts = dict.fromkeys(("hash_before", "hash_after", "core", "core_previous"), "")
        log = UpdateLog(**facts, environment_id=site.environment_id, task_id=-1, plugin_count=1, theme_count=0)
        wrong = {"status": Outcome.ROLLED_BACK, "reason": "Home page: 500.", "health_before": {}}
        target.update = Update(**FORMS, **wrong, log=log, file="", version_before="1.0")
        target.status = TargetStatus.ROLLED_BACK
        statuses.count_failure(ctx, ctx.db.get(Rollout, target.rollout_id))


@pytest.mark.one_database
def test_a_sync_stores_what_paid_plugins_offer_and_a_broken_plugin_spoils_nothing(siteops, directory, site, wordpress):
    directory.serve_to(wordpress)
    wordpress.add_plugin("forms")
    directory.release_plugin("forms", "1.1")
    wordpress.add_plugin("paid", code=PAID_UPDATER % "")

    assert siteops.admin.command("sync-data", site.site_id)["ok"]

    states = {slug: (each["version"], each["state"]) for slug, each in pending(siteops.admin).items()}
    assert states == {"forms": ("1.1", "available"), "paid": ("2.0", "no_package")}
    assert concerns(siteops, "stuck_update") == {"Paid 2.0"}
    siteops.run_recurring("update-queue")
    [paid] = [each for each in siteops.admin.get("/update-queue")["items"] if each["slug"] == "paid"]
    assert (paid["needs_update"], paid["update_to"]) == (True, "2.0")
    job = siteops.admin.finished(siteops.admin.post("/update-queue/run", {"type": "plugin", "slug": "paid"})["token"])
    assert "licence" in job["results"][0]["error"]

    wordpress.add_plugin("forms", version="1.1", code=FATAL)
    assert siteops.admin.command("sync-data", site.site_id)["ok"]
    listed = pending(siteops.admin)
    assert set(listed) == {"paid", ""} and "no_such_function" in listed[""]["environments"][0]["detail"]
    assert "Could not ask for updates" in concerns(siteops, "stuck_update")


def test_the_list_says_what_blocks_each_site_and_a_customer_sees_only_theirs(siteops):
    free, off, excluded, held = (offered(siteops, {"forms": "1.1"}) for _ in range(4))
    lapsed = offered(siteops, {"forms": "1.1"}, obstacle=NO_PACKAGE)
    set_rules(siteops, off, updates_enabled=False)
    set_rules(siteops, excluded, updates_exclude_plugins=["forms"])
    customer = siteops.user(account=held.account_id)
    [hold] = customer.post("/update-holds", FORMS)["holds"]

    assert blockers(siteops.admin, "forms") == {
        free.site_id: None,
        off.site_id: "switched_off",
        excluded.site_id: "excluded",
        held.site_id: "held",
        lapsed.site_id: "no_package",
    }
    [own] = customer.get("/updates")
    assert (own["state"], own["hold_id"], len(own["environments"])) == ("held", hold["hold_id"], 1)
    assert json.loads(siteops.cli("updates", "--json").output) == siteops.admin.get("/updates")
    assert "licence" in siteops.cli("updates").output

    [plan] = siteops.admin.post("/updates/apply", {"include_switched_off": True})["rollouts"]
    assert (plan["status"], set(waves(plan))) == ("planned", {free.site_id, off.site_id})
    [empty] = customer.post("/updates/apply", {"updates": [FORMS]})["rollouts"]
    assert empty["summary"].startswith("It will update nothing")
    assert customer.post("/updates/apply", {"updates": [FORMS | {"version": "9"}]}, expect=400)["code"] == "not_pending"
    siteops.cli("updates", "apply", "forms", "--yes")
    assert pending(siteops.admin)["forms"]["state"] == "rolling_out"


def test_policies_stack_and_a_serious_fix_does_not_wait(siteops, clock):
    releases = {"forms": "1.1", "maps": "1.1", "shop": "2.0"}
    usual, eager, labelled, own = (offered(siteops, releases) for _ in range(4))
    for site in (labelled, own):
        siteops.admin.post(f"/sites/{site.site_id}", {"details": {"labels": ["VIP"]}})
    siteops.admin.post("/update-policies", {"wait_days": 3})
    siteops.admin.post("/update-policies", {"approve_major": True})
    siteops.admin.post("/update-policies", {"account_id": eager.account_id, "wait_days": 0})
    siteops.admin.post("/update-policies", {"label": "vip", "wait_days": 7})
    set_rules(siteops, own, updates_wait_days=0, updates_approve_major=False)
    siteops.cli("advisories", "import", "-", input=feed(advisory("forms", "1.0")))

    rollouts = planned(siteops)

    assert {slug: set(waves(each)) for slug, each in rollouts.items()} == {
        "forms": {each.site_id for each in (usual, eager, labelled, own)},
        "maps": {eager.site_id, own.site_id},
        "shop": {own.site_id},
    }
    assert len(pending(siteops.admin)["forms"]["fixes"]) == 1
    clock(days=4)
    assert set(waves(planned(siteops)["maps"])) == {usual.site_id, eager.site_id, own.site_id}
    assert blockers(siteops.admin, "maps")[labelled.site_id] == "waiting"
    [approved] = siteops.admin.post("/updates/apply", {"updates": [FORMS | {"slug": "shop", "version": "2.0"}]})[
        "rollouts"
    ]
    assert len(waves(approved)) == 3


def test_a_site_joins_when_its_window_opens_and_never_ahead_of_the_canary(siteops, clock):
    idle, late, canary = (offered(siteops, {"forms": "1.1"}, status=each) for each in ("inactive", "active", "active"))
    start, end = (f"{now() + timedelta(hours=hours):%H:%M}" for hours in (3, 5))
    set_rules(siteops, late, updates_window={"start": start, "end": end})
    siteops.cli("pause")
    assert planned(siteops) == {}
    siteops.cli("resume")

    assert waves(planned(siteops)["forms"]) == {canary.site_id: 1, idle.site_id: 2}
    clock(hours=4)
    assert waves(planned(siteops)["forms"]) == {canary.site_id: 1, late.site_id: 2, idle.site_id: 3}

    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Target).values(status=TargetStatus.UPDATED, is_done=True, ended_at=now()))
        ctx.db.execute(update(Rollout).values(status=Status.COMPLETED, wave=3))
    later = [offered(siteops, {"forms": "1.1"}) for _ in range(3)]
    assert waves(planned(siteops)["forms"]) == {each.site_id: 4 for each in later}
    assert [each["status"] for each in siteops.admin.get("/rollouts")] == ["running"]


def test_a_rule_that_is_set_after_the_schedule_has_planned_still_counts(siteops, worker, clock):
    careful, patient = (offered(siteops, {"shop": "2.0"}) for _ in range(2))
    with siteops.installation.writing() as ctx:
        plan = plan_rollout(ctx, rollout_of(ctx, (ComponentType.PLUGIN, "shop", "2.0")), Origin.SCHEDULE)
    set_rules(siteops, careful, updates_approve_major=True)
    set_rules(siteops, patient, updates_wait_days=2)
    path = f"/rollouts/{plan.rollout_id}"

    siteops.admin.post(f"{path}/start")

    ended = eventually(lambda: (found := siteops.admin.get(path))["status"] == "nothing_updated" and found, 120)
    reasons = [each["reason"] for each in ended["targets"]]
    assert reasons == ["A major version needs approval here.", "Its days of waiting are not over."]
    clock(days=3)
    assert blockers(siteops.admin, "shop") == {careful.site_id: "approval", patient.site_id: None}


def test_the_best_canary_is_tried_before_its_turn(siteops):
    quiet, busy = offered(siteops, {"forms": None}), offered(siteops, {"forms": "1.1"})
    siteops.ingest("usage-update", busy.site_id, {"environment_id": busy.environment_id, "visits": 9000})
    assert waves(planned(siteops)["forms"]) == {quiet.site_id: 1, busy.site_id: 2}


def test_a_held_security_fix_is_urgent_and_one_action_skips_the_odd_site(siteops):
    odd, other = (offered(siteops, {"forms": "1.1"}) for _ in range(2))
    siteops.cli("advisories", "import", "-", input=feed(advisory("forms", "1.0")))
    rollout_id = planned(siteops)["forms"]["rollout_id"]
    break_the_canary(siteops, odd)
    newcomer = offered(siteops, {"forms": "1.1"})

    assert planned(siteops)["forms"]["status"] == "halted"
    held = pending(siteops.admin)["forms"]
    assert (held["state"], held["is_urgent"], held["rollout_id"]) == ("held", True, rollout_id)
    assert concerns(siteops, "held_fix") == {"Forms 1.1"}
    siteops.run_recurring("update-digest")
    assert [each["Subject"].strip() for each in siteops.mail() if "Urgent" in each["Subject"]] == [
        "Urgent: security fix held. Rollout of plugin forms 1.1 halted",
        "Urgent: a security fix is stuck. Updates today: 0 installed, 1 to look at",
    ]

    assert siteops.admin.post(f"/rollouts/{rollout_id}/skip")["status"] == "running"

    assert siteops.admin.get("/update-holds") == []
    assert set(waves(planned(siteops)["forms"])) == {other.site_id, newcomer.site_id}
    assert blockers(siteops.admin, "forms")[odd.site_id] == "failed_here"


def test_what_the_directory_has_closed_or_left_is_a_state_of_its_own(siteops):
    class Directory(FakeServer):
        def answer(self, call):
            old = {"version": "1.0", "last_updated": "2019-03-01 1:00pm GMT"}
            return Answer(body={"gone": {"error": "closed"}, "old": old, "paid": {"error": "Plugin not found."}})

    offered(siteops, dict.fromkeys(("gone", "old", "paid")))
    with Directory() as directory:
        siteops.configure(offline=False, wordpress_api_url=directory.url)
        siteops.run_recurring("update-queue")

    assert {slug: each["state"] for slug, each in pending(siteops.admin).items()} == {
        "gone": "closed",
        "old": "abandoned",
    }
    assert len(concerns(siteops, "stuck_update")) == 2
