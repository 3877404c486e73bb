import re
from pathlib import Path

import pytest

import siteops_core
from siteops_core.base.known_fields import FromClient
from siteops_core.base.schemas import Input
from siteops_core.base.web.endpoints import Endpoint
from siteops_core.base.web.records import models_in
from siteops_core.jobs.commands.named import SiteCommand
from siteops_core.monitoring.webhooks.event_names import known_event

pytestmark = pytest.mark.one_database
KEEP_OTHER_KEYS = {
    *("Configuration", "Colors", "HostingPlan", "Limits", "UsagePricing", "UnitPrice", "MaintenancePricing"),
    *("Defaults", "AccountDefaults", "SiteDetails", "CommandCall", "WantedSite"),
}


def test_a_slip_starts_nothing_and_is_named_with_the_nearest_field(siteops):
    site, admin = siteops.add_site(), siteops.admin
    code = {"code": "true", "async": True, "environments": [site.environment_id]}
    slips = [
        ("/core-update-runs", {"site_ids": [site.site_id], "dry_run": True}, "site_ids: is not a known field"),
        ("/run/code", code | {"dryrun": True}, "dryrun: "),
        ("/run/code?dryrun=1", code, "dryrun: "),
        ("/run/code", code | {"environments": [{"site_id": 1, "enviroment": "x"}]}, "Did you mean environment?"),
        ("/filters/sites", {"label": ["gold"]}, "label: "),
        ("/filters/sites", {"plugins": [{"name": "a", "versions": "1"}]}, "plugins.0.versions: "),
        ("/sites", {"site": {"name": "a.test"}, "dry_run": True}, "dry_run: "),
        ("/sites/bulk-tools", {"tool": "backup", "environments": code["environments"], "params": {"a": 1}}, "a: "),
        ("/sites/cli", {"command": "update-wp", "post_id": site.site_id, "value": "akismet"}, "value: "),
        ("/sites/cli", {"command": "backup", "post_id": site.site_id, "enviroment": "x"}, "mean environment?"),
        ("/webhooks", {"url": "https://example.test", "events": ["job.faild"]}, "Did you mean job.failed?"),
        ("/webhooks", {"url": "https://example.test", "events": ["activity.sight.*"]}, "matches no event"),
    ]
    for path, body, said in slips:
        assert said in admin.post(path, body, expect=400)["message"]
    assert admin.get("/running") == []
    assert "Did you mean per_page?" in admin.get("/sites?perpage=5", expect=400)["message"]


def test_every_route_refuses_an_unknown_field_at_every_depth(siteops):
    routes = siteops.installation.declared.all(Endpoint)
    lenient = {f"{each.method} {each.path}" for each in routes if each.takes_any_field and each.method != "GET"}
    assert lenient == {
        f"POST /{path}" for path in ("api", "cli/connect", "missive", "billing/webhook", "email/subscription")
    }
    seen = set()
    for each in routes:
        inputs = [] if each.takes_any_field else [each.parameters.get(name) for name in ("body", "query")]
        for model in [model for kind in inputs for model in models_in(kind, seen)]:
            if model.__name__ not in KEEP_OTHER_KEYS:
                assert issubclass(model, Input), f"{each.path}: {model.__name__} would drop unknown fields"
                with pytest.raises(ValueError, match="slip"):
                    model.model_validate({"slip": 1}, context=FromClient())

    site = siteops.add_site()
    ids = {"site_id": site.site_id, "environment": "production", "environment_id": site.environment_id}
    ids["account_id"] = site.account_id
    reachable = [each for each in routes if not each.takes_any_field and set(each.placeholders) <= ids.keys()]
    for each in reachable:
        found = "".join(f"&{name}={ids[name]}" for name in each.finds)
        if getattr(each.parameters.get("body"), "__name__", "") not in KEEP_OTHER_KEYS:
            reply = siteops.admin.request(each.method, f"{each.path.format_map(ids)}?slip=1{found}", expect=400)
            assert "slip" in reply.text or each.path == "/login" or "invalid_data" in reply.text, each.path
    assert len(reachable) > 150


def test_every_command_refuses_an_unknown_field(siteops):
    site = siteops.add_site()
    for each in siteops.installation.declared.all(SiteCommand):
        assert "rehearse: " in siteops.admin.command(each.name, site.site_id, rehearse=True, expect=400)["message"]
    blank = {"value": "", "commit": None, "filters": [], "async": True}
    assert siteops.admin.command("backup", site.site_id, **blank)["status"] == "queued"


def test_a_record_may_be_sent_back_as_it_was_read_but_not_one_of_its_fixed_fields_alone(siteops):
    site, admin, user = siteops.add_site(), siteops.admin, siteops.user()
    here, account = f"/sites/{site.site_id}", f"/accounts/{site.account_id}"
    recipe = admin.post("/recipes", {"title": "A", "content": "true"})[0]

    admin.put("/sites/update", {"value": admin.get(here)})
    admin.put(f"{here}/identity", admin.get(f"{here}/details")["site"])
    admin.put(f"{here}/environments/{site.environment_id}", siteops.environment(site))
    admin.put(f"{here}/settings", {"value": admin.get(f"{here}/settings")})
    admin.put(f"/users/{user.user_id}", admin.get(f"/users/{user.user_id}"))
    admin.put("/me/profile", admin.get("/me"))
    admin.put(account, admin.get(account))
    admin.put(f"{account}/plan", {"plan": admin.get(f"/subscriptions/{site.account_id}")["plan"]})
    admin.put(f"/recipes/{recipe['recipe_id']}", recipe | {"title": "B"})

    assert admin.get("/recipes")[0]["title"] == "B"
    assert "roles: " in admin.put(f"/users/{user.user_id}", {"roles": ["administrator"]}, expect=400)["message"]
    assert "titel: " in admin.put(f"/recipes/{recipe['recipe_id']}", recipe | {"titel": "C"}, expect=400)["message"]


def test_a_webhook_can_name_each_subject_of_the_activity_log(siteops):
    source = "".join(path.read_text() for path in Path(siteops_core.__file__).parent.rglob("*.py"))
    subjects = set(re.findall(r'(?:Subject\(\s*|entity_type=)"(\w+)"', source))

    assert "dns_record" in subjects
    for each in subjects:
        known_event(f"activity.{each}.*")
