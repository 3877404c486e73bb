from tests.security.conftest import build, component, digest

LOOSE = {"loose_file_hashes": {"uploads/x.php": digest("x.php ")}}


def test_an_environments_coverage_hides_embargoed_audits_from_customers(siteops, site_with, audit):
    audit(
        build("forms", "1.0", "medium", "high", model="first"),
        build("forms", "1.0", model="second"),
        build("seo", "1.0"),
        build("secret", "1.0", "critical", public=False),
        build("x.php", "", type="file", malware=True, key_issue="A web shell"),
    )
    plugins = [component(slug, "1.0") for slug in ("forms", "seo", "secret")]
    site = site_with("shop", *plugins, component("bare", "1", hash=""), themes=[component("plain", "2")], details=LOOSE)
    customer = siteops.user(account=site.account_id)
    path = f"/sites/{site.site_id}/environments/{site.environment_id}/audit-coverage"

    def verdicts(client):
        return [f"{each['slug']} {each['status']}" for each in client.get(path)["components"]]

    worst = "uploads/x.php critical"
    assert verdicts(siteops.admin) == [worst, "secret critical", "forms high", "seo clean", "plain unaudited"]
    assert verdicts(customer) == [worst, "forms high", "seo clean", "plain unaudited", "secret unaudited"]
    counts = {"total": 5, "audited": 3, "unaudited": 2, "malware": 1, "critical": 0, "high": 1, "coverage_pct": 60}
    assert counts.items() <= customer.get(path)["summary"].items()
    assert counts.items() <= siteops.environment(site)["details"]["audit_summary"].items()

    report = customer.get(f"{path}/{digest('forms 1.0')}")
    assert [each["severity"] for each in report["findings"]] == ["high", "medium"]
    assert (report["audit"]["auditor"], report["key_issue"]) == ("first", "A high flaw in forms")
    hidden = customer.get(f"{path}/{digest('secret 1.0')}")
    assert (hidden["status"], hidden["findings"], "audit" in hidden) == ("unaudited", [], False)
    customer.get(f"{path}/{digest('elsewhere')}", expect=404)


def test_the_fleet_is_counted_by_what_runs_on_production(siteops, site_with, audit):
    site_with("one", component("forms", "1.0"), component("idle", "1.0", "inactive"), details=LOOSE)
    site_with("two", component("forms", "1.0", title="Renamed"), component("guard", "", "must-use"))
    site_with("three", component("forms", "1.0", hash=digest("variant")), component("bare", "1", hash=""))
    staged = siteops.add_site("staged", staging={})
    siteops.sync(staged, environment_id=staged.staging_id, plugins=[component("forms", "0.1")])
    quiet = build("guard", "", type="mu-plugin") | {"findings": [{"severity": "low", "title": "A", "elevated": False}]}
    audit(build("forms", "1.0", "high", "low"), quiet)
    get = siteops.admin.get

    assert get("/fleet-site-counts") == {"plugin|forms": 3, "plugin|idle": 1, "plugin|guard": 1, "plugin|bare": 1}
    coverage = get("/security-coverage")
    assert [coverage[key] for key in ("total_sites", "total_unique_hashes", "coverage_pct")] == [4, 4, 50]
    assert coverage["by_type"]["plugins"] == {"unique_hashes": 2, "audited": 1}
    assert coverage["without_hashes"] == {"plugin": 1, "theme": 0}
    hashes = get("/component-hashes?slug=forms&version=1.0")["hashes"]
    assert [(each["hash"], each["sites"]) for each in hashes] == [(digest("forms 1.0"), 2), (digest("variant"), 1)]
    assert [each["name"] for each in get(f"/component-sites?slug=forms&hash={digest('variant')}")] == [
        "three.example.test"
    ]
    assert [each["name"] for each in get("/component-sites?slug=uploads/x.php&type=file")] == ["one.example.test"]
    for path in ("/component-sites", "/component-hashes"):
        assert get(path, expect=400)["code"] == "missing_slug"

    severities = get("/fleet-severity-counts")
    assert severities["counts"] == {"critical": 0, "high": 1, "medium": 0, "low": 0}
    [flawed] = severities["by_severity"]["high"]
    assert (flawed["finding_count"], flawed["worst_sev_num"], flawed["fleet_sites"]) == (2, 3, 2)
    assert get("/fleet-severity-counts?show_all=1")["counts"]["low"] == 1


def test_the_queue_starts_with_what_nobody_has_audited(siteops, site_with, audit):
    site_with("one", component("forms", "1.10"), component("seo", "2.0"))
    site_with("two", component("forms", "1.10"), component("seo", "2.0", hash=digest("variant")))
    site_with("three", component("forms", "1.9"), component("seo", "2.0"))
    site_with("four", component("forms", "1.10", hash=digest("edited")))
    audit(build("forms", "1.10", model="first"))

    def queue(query, *fields):
        rows = siteops.admin.get(f"/component-queue?{query}")
        return [tuple(each[name] for name in ("slug", "version", "sites", *fields)) for each in rows]

    assert queue("limit=1") == [("seo", "2.0", 2)]
    assert len(queue("")) == 4 and queue("type=theme") == []
    assert queue("model=second", "audit_tier")[-1] == ("forms", "1.10", 2, 1)
    assert queue("group_by=version", "hashes_count")[0] == ("seo", "2.0", 3, 2)
    assert queue("group_by=slug-latest", "sites_on_latest", "queue_action") == [
        ("forms", "1.10", 4, 3, "variant_merge"),
        ("seo", "2.0", 3, 3, "full_audit"),
    ]


def test_an_import_replaces_an_auditors_verdict_and_a_faulty_one_changes_nothing(siteops, site_with, audit):
    site_with("shop", component("forms", "1.0"))
    audit(build("forms", "1.0", "high"))
    said = audit(build("forms", "1.0"), build("seo", "1.0", hash="short"), expect=1).output
    assert "Nothing was imported. 1.hash" in said
    assert siteops.admin.get("/security-threats")["total_threats"] == 1
    audit(build("forms", "1.0"))
    assert siteops.admin.get("/security-threats")["total_threats"] == 0


def test_sites_learn_only_of_public_patches_for_their_exact_version(siteops, audit):
    def save(slug, expect=200, **fields):
        patch = {"slug": slug, "version": "1.0", "patched_version": "1.0.1", "download_url": "https://a.example/p.zip"}
        return siteops.admin.post("/security-patches", patch | fields, expect=expect)

    def check(components, expect=200):
        return siteops.anonymous.post("/security-patches/check", {"components": components}, expect=expect)

    first = save("forms", severity="High", description="Internal")
    assert save("forms", patched_version="1.0.2")["security_patch_id"] == first["security_patch_id"]
    save("secret", public=False)
    assert save("secret", title="Still secret")["public"] is False
    save("unannounced")
    audit(build("unannounced", "1.0", "critical", public=False))
    assert save("forms", 400, download_url="")["code"] == "missing_fields"
    save("forms", 400, download_url="javascript:alert(1)")

    asked = [{"slug": slug, "version": "1.0"} for slug in ("forms", "secret", "unannounced")]
    offer = {"slug": "forms", "version": "1.0", "type": "plugin", "patched_version": "1.0.2", "severity": "high"}
    assert check(asked) == [offer | {"download_url": "https://a.example/p.zip"}]
    assert check([{"slug": "forms", "version": "1.0", "type": "theme"}, {"slug": "forms", "version": "0.9"}]) == []
    assert check([], 400)["code"] == "missing_components"
    check(asked * 400, 400)
    check(asked * 4000, 413)

    assert len(siteops.admin.get("/security-patches")) == 3
    siteops.admin.delete(f"/security-patches/{first['security_patch_id']}")
    siteops.admin.delete(f"/security-patches/{first['security_patch_id']}", expect=404)
    assert set(siteops.admin.get("/security-patches/manifest")["patches"]) == {
        "plugin|secret|1.0",
        "plugin|unannounced|1.0",
    }


def test_a_very_long_path_costs_no_sync(siteops, site_with):
    path = "uploads/" + "".join(digest(str(number)) for number in range(63)) + ".php"

    site_with("deep", details={"loose_file_hashes": {path: digest("deep")}})

    assert siteops.admin.get("/security-coverage")["by_type"]["files"]["unique_hashes"] == 1


def test_an_embargo_holds_whatever_the_slugs_case_or_the_kind_of_plugin(siteops, audit):
    audit(
        build("LayerKit", "1.0", "critical", public=False),
        build("loader", "1.0", "critical", public=False, type="mu-plugin"),
        build("plain", "1.0", "critical", public=False, type="theme"),
    )
    asked = [{"slug": slug, "version": "1.0"} for slug in ("layerkit", "loader", "plain")]
    for each in asked:
        siteops.admin.post(
            "/security-patches", each | {"patched_version": "1.1", "download_url": "https://a.example/p"}
        )

    offers = siteops.anonymous.post("/security-patches/check", {"components": asked})

    assert [each["slug"] for each in offers] == ["plain"]
