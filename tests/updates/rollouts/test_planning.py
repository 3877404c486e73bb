from collections import Counter

import pytest

from tests.harness.clients import eventually

FORMS = {"type": "plugin", "slug": "forms", "version": "2.0"}


def add(siteops, version="1.0", status="active", **fields):
    site = siteops.add_site(**fields)
    for environment_id in filter(None, (site.environment_id, site.staging_id)):
        plugins = [{"name": "forms", "status": status, "version": version}]
        siteops.sync(site, environment_id=environment_id, plugins=plugins, themes=[])
    return site


def waves(plan):
    return list(Counter(each["wave"] for each in plan["targets"] if each["status"] == "pending").values())


def test_the_usual_plan_is_staging_one_site_a_tenth_and_the_rest(siteops):
    account = siteops.account()
    idle = add(siteops, status="inactive", account=account)
    staged, *_ = [add(siteops, account=account, staging={} if number < 2 else None) for number in range(17)]
    siteops.add_site(account=account)

    with siteops.statements() as statements:
        plan = siteops.admin.post("/rollouts", FORMS)

    assert (plan["status"], waves(plan)) == ("planned", [2, 1, 2, 15])
    assert plan["targets"][0]["environment_id"] == staged.staging_id
    assert plan["targets"][-1]["environment_id"] == idle.environment_id
    assert len(statements) < 20
    assert siteops.admin.get("/rollouts") == [plan]
    assert siteops.admin.get("/running") == []
    assert waves(siteops.admin.post("/rollouts", FORMS | {"waves": [1, "100%"]})) == [1, 19]


def test_the_plan_says_why_it_skips_and_a_customers_hold_covers_only_their_sites(siteops):
    newer, excluded, held, other = add(siteops, "2.10"), add(siteops), add(siteops), add(siteops)
    value = {"updates_enabled": True, "updates_exclude_plugins": ["forms"]}
    siteops.admin.put(f"/sites/{excluded.site_id}/settings", {"value": value})
    customer = siteops.user(account=held.account_id)
    customer.post("/update-holds", FORMS)

    reasons = {each["site_id"]: each["reason"] for each in siteops.admin.post("/rollouts", FORMS)["targets"]}

    assert reasons[newer.site_id] == "It already has version 2.10."
    assert "excluded" in reasons[excluded.site_id] and "on hold" in reasons[held.site_id]
    assert reasons[other.site_id] == ""
    assert [each["site_id"] for each in customer.post("/rollouts", FORMS)["targets"]] == [held.site_id]
    customer.post("/rollouts", FORMS | {"environments": [other.environment_id]}, expect=403)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"version": None}, "version or package_url"),
        ({"slug": "../forms"}, "slug"),
        ({"slug": "absent"}, "None of your environments"),
        ({"package_url": "file:///forms.zip"}, "package_url"),
        ({"waves": [0]}, "waves"),
        ({"waves": ["101%"]}, "waves"),
        ({"environments": []}, "environments"),
    ],
)
@pytest.mark.one_database
def test_a_wrong_request_is_refused_with_its_cause(siteops, wrong, named):
    add(siteops)
    assert named in siteops.admin.post("/rollouts", FORMS | wrong, expect=400)["message"]


def test_only_the_plan_is_run_and_an_unreachable_site_is_not_blamed(siteops, worker):
    planned = add(siteops)
    path = f"/rollouts/{siteops.admin.post('/rollouts', FORMS)['rollout_id']}"
    add(siteops)
    assert siteops.admin.post(f"{path}/pause", expect=409)["code"] == "invalid_status"

    assert siteops.admin.post(f"{path}/start")["status"] == "running"

    ended = eventually(lambda: (rollout := siteops.admin.get(path))["status"] != "running" and rollout)
    assert ended["status"] == "nothing_updated" and ended["summary"].startswith("It updated nothing")
    [target] = ended["targets"]
    assert (target["site_id"], target["status"]) == (planned.site_id, "skipped")
    siteops.admin.post(f"{path}/start", expect=409)
    assert siteops.admin.get("/update-holds") == []


def test_the_command_changes_nothing_unless_the_answer_is_yes(siteops):
    site = add(siteops)
    said = siteops.cli("rollout", "plugin", "forms", "--version", "2.0", input="n\n").output
    assert site.slug in said and said.endswith("Nothing was changed.\n")
    assert [each["status"] for each in siteops.admin.get("/rollouts")] == ["cancelled"]


def test_its_planner_and_the_administrators_hear_of_a_rollout_by_webhook(siteops):
    siteops.configure(allow_private_hosts=["127.0.0.1"])
    account = add(siteops).account_id
    planner, colleague = siteops.user(account=account), siteops.user(account=account)
    subscription = {"url": "http://127.0.0.1:1/", "events": ["rollout.*"]}
    hooks = {each: each.post("/webhooks", subscription)["webhook_id"] for each in (planner, siteops.admin, colleague)}

    planner.post(f"/rollouts/{planner.post('/rollouts', FORMS)['rollout_id']}/cancel")

    heard = [[each["event"] for each in user.get(f"/webhooks/{hook}/deliveries")] for user, hook in hooks.items()]
    assert heard == [["rollout.cancelled", "rollout.planned"]] * 2 + [[]]
