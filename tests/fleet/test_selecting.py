from datetime import UTC, datetime

import pytest


def plugin(name, version="1.0", status="active"):
    return {"name": name, "version": version, "status": status}


@pytest.fixture
def fleet(siteops):
    facts = {
        "bakery": ("web1.test", "6.8", "8.2", [plugin("forms", "2.1")], ["Care Plan", "shop"]),
        "bookshop": ("web1.test", "6.8.1", "7.4", [plugin("forms", status="inactive")], [{"type": "SHOP"}]),
        "clinic": ("web2.test", "6.7", "8.2", [plugin("forms", status="active-network"), plugin("cart")], []),
    }
    sites = {}
    for slug, (address, core, php, plugins, labels) in facts.items():
        sites[slug] = site = siteops.add_site(slug, production={"address": address}, staging={})
        siteops.sync(site, core=core, plugins=plugins, themes=[plugin(f"{slug}-look")], details={"php_version": php})
        siteops.admin.post(f"/sites/{site.site_id}", {"details": {"labels": labels}})
    return sites


def names(targets):
    return " ".join(each["name"].partition(".")[0] + "*" * (each["environment"] != "Production") for each in targets)


def test_a_selector_means_the_same_sites_wherever_it_is_given(siteops, fleet):
    admin, slugs = siteops.admin, {site.environment_id: slug for slug, site in fleet.items()}
    cases = [
        ({"labels": "shop"}, "bakery bookshop"),
        ({"labels": "care plan, Shop"}, "bakery"),
        ({"account_id": fleet["clinic"].account_id}, "clinic"),
        ({"site_ids": f"{fleet['bakery'].site_id},{fleet['clinic'].site_id}", "labels": "shop"}, "bakery"),
        ({"address": "WEB1.test", "php": "8.2"}, "bakery"),
        ({"provider": "ssh", "core": "6.8"}, "bakery"),
        ({"provider": "host_a"}, ""),
        ({"core": "6.8.x", "environment": "production"}, "bakery bookshop"),
        ({"plugins": "forms,cart"}, "clinic"),
        ({"plugins": "forms@2.1"}, "bakery"),
        ({"themes": "bookshop-look"}, "bookshop"),
    ]
    for wanted, expected in cases:
        query = "&".join(f"{name}={value}" for name, value in wanted.items())
        assert " ".join(each["site"] for each in admin.get(f"/sites?{query}")) == expected, wanted
        for body in (wanted, {"select": wanted}):
            assert (
                " ".join(slugs[each["environment_id"]] for each in admin.post("/filters/sites", body)["results"])
                == expected
            )
        assert names(admin.post("/targets", {"select": wanted})["targets"]) == expected

    def dry_run(path, select, **body):
        return names(admin.post(path, {"select": select, "dry_run": True, **body})["targets"])

    assert dry_run("/run/code", {"plugins": [{"name": "forms", "status": "active"}]}, code="true") == "bakery clinic"
    assert (
        dry_run("/sites/cli", {"labels": ["shop"], "environment": "Staging"}, command="sync-data")
        == "bakery* bookshop*"
    )
    assert (
        dry_run("/sites/bulk-tools", {"labels": ["care plan"], "environment": "all"}, tool="backup") == "bakery bakery*"
    )
    assert dry_run("/core-update-runs", {"php": [7.4]}) == "bookshop"
    assert admin.get("/running") == []
    plan = admin.post("/rollouts", {"type": "plugin", "slug": "forms", "version": "3", "select": {"labels": "shop"}})
    assert sorted(names(plan["targets"]).split()) == ["bakery", "bookshop"]
    token = admin.post("/run/code", {"code": "true", "async": True, "select": {"labels": "shop"}})["token"]
    admin.delete(f"/my-jobs/{token}")
    ran_on = [slugs[each["environment_id"]] for each in admin.get(f"/my-jobs/{token}")["results"]]
    assert ran_on == ["bakery", "bookshop"]


def test_a_selector_that_says_too_little_never_means_everything(siteops, fleet):
    refusals = [
        ({}, "at least one field"),
        ({"labels": None}, "at least one field"),
        ({"labels": [], "php": "8.2"}, "must not be empty"),
        ({"site_ids": "", "php": "8.2"}, "must not be empty"),
        ({"account_id": 0}, "account_id"),
        ({"label": "shop"}, "Did you mean labels?"),
        ({"labels": ["shops"]}, "Did you mean shop?"),
        ({"php": "5.6"}, "None of your environments"),
    ]
    routes = {
        "/run/code": {"code": "true", "async": True},
        "/sites/cli": {"command": "sync-data", "async": True},
        "/rollouts": {"type": "plugin", "slug": "forms", "version": "3"},
        "/updates/apply": {},
        "/core-update-runs": {},
    }
    for path, body in routes.items():
        for select, words in refusals:
            assert words in siteops.admin.post(path, body | {"select": select}, expect=400)["message"], (path, select)
    both = {"code": "true", "select": {"labels": "shop"}, "environments": [fleet["clinic"].environment_id]}
    assert "not both" in siteops.admin.post("/run/code", both, expect=400)["message"]
    assert siteops.admin.get("/sites?labels=shops") == siteops.admin.get("/running") == []


def test_a_customer_selects_among_their_own_sites_and_learns_no_other_label(siteops, fleet):
    member = siteops.user(account=fleet["bookshop"].account_id)

    assert member.get("/labels") == [{"label": "SHOP", "sites": 1}]
    assert names(member.post("/targets", {"select": {"labels": "shop"}})["targets"]) == "bookshop"
    assert member.post("/targets", {"select": {"labels": "care plan"}}, expect=400)["code"] == "unknown_label"


def test_labels_are_given_to_and_taken_from_many_sites(siteops, fleet):
    admin, everything = siteops.admin, {"environment": "all"}

    added = admin.post("/labels/add", {"labels": ["Shop", "Küche"], "select": {"php": "8.2"}})
    removed = admin.post("/labels/remove", {"labels": "shop", "select": everything})
    again = admin.post("/labels/remove", {"labels": "shop", "select": everything})

    assert [(each["sites"], each["changed"]) for each in (added, removed, again)] == [(2, 2), (3, 3), (3, 0)]
    assert [each["labels"] for each in admin.get("/sites")] == [["Care Plan", "Küche"], [], ["Küche"]]
    assert names(admin.post("/targets", {"select": {"labels": "KÜCHE"}})["targets"]) == "bakery clinic"
    assert len(siteops.activity("action=added_label")) == len(siteops.activity("action=removed_label")) == 3


def test_settings_are_changed_for_a_selection_and_the_rest_stays(siteops, fleet):
    admin, owner = siteops.admin, siteops.account()
    admin.post(f"/sites/{fleet['bakery'].site_id}/backup", {"settings": {"mode": "local"}})
    change = {
        "updates": {"updates_core": "minor"},
        "backup_settings": {"interval": "6-hours"},
        "monitor_enabled": False,
    }
    change |= {"select": {"labels": "shop"}, "customer_id": owner}

    admin.post("/selection/settings", change | {"account_id": owner + 99}, expect=400)
    assert admin.post("/selection/settings", change)["sites"] == 2

    def settings(site):
        environment = siteops.environment(site)
        backups = admin.get(f"/sites/{site.site_id}/details")["site"]["backup_settings"]
        core = admin.get(f"/sites/{site.site_id}/settings")["updates_core"]
        return core, backups["interval"], backups["mode"], bool(environment["monitor_enabled"])

    assert settings(fleet["bakery"]) == ("minor", "6-hours", "local", False)
    assert settings(fleet["clinic"]) == ("all", "daily", "direct", True)
    assert [each["site"] for each in admin.get(f"/sites?account_id={owner}")] == ["bakery", "bookshop"]
    siteops.user(account=owner).post("/selection/settings", change, expect=403)


def test_versions_are_counted_and_marked_when_their_support_has_ended(siteops, fleet, clock):
    siteops.sync(fleet["bakery"], details={"database_version": "MySQL 5.1.73"})
    siteops.sync(fleet["clinic"], core="7.1.2", details={"database_version": "MariaDB 10.11.6"})
    clock(datetime(2026, 9, 1, tzinfo=UTC))

    found = siteops.admin.get("/fleet-versions")

    assert {kind: [(e["version"], e["support"], len(e["environment_ids"])) for e in found[kind]] for kind in found} == {
        "php": [("7.4", "ended", 1), ("8.2", "ending", 2)],
        "database": [("10.11", "supported", 1), ("5.1", "ended", 1), ("", "unknown", 1)],
        "wordpress": [("6.8", "outdated", 2), ("7.1", "supported", 1)],
    }
    assert "2022-11-28" in siteops.cli("versions", "--label", "shop").stdout
