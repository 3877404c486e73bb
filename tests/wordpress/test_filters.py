import pytest

FLEET = {
    "bakery": ("6.8", "8.2.1", [("forms", "2.10", "active"), ("a.b", "1", "active")]),
    "bookshop": ("6.7", "8.1", [("forms", "2.9", "inactive"), ("cart", "1.0+x", "active")]),
    "clinic": ("6.8", "7.4", [("axb", "", "active"), ("cart", "3.0-beta1", "active")]),
}
FORMS, CART = {"slug": "forms", "type": "plugins"}, {"slug": "cart", "type": "plugins"}


@pytest.fixture
def fleet(siteops):
    sites = {}
    for slug, (core, php, plugins) in FLEET.items():
        sites[slug] = site = siteops.add_site(slug, staging={})
        listed = [
            {"name": name, "title": name.title(), "version": one, "status": status} for name, one, status in plugins
        ]
        themes = [{"name": "forms", "title": "Forms Theme", "version": "9", "status": "active"}] * (slug == "clinic")
        siteops.sync(site, core=core, plugins=listed, themes=themes, details={"php_version": php})
    return sites


def test_filters_find_what_they_name(siteops, fleet):
    cases = [
        ({"plugins": [{"name": "forms"}]}, "bakery bookshop"),
        ({"themes": [{"name": "forms"}]}, "clinic"),
        ({"plugins": [{"name": "a.b"}]}, "bakery"),
        ({"plugins": [{"name": "a%"}, {"name": "a_b"}], "logic": "or"}, ""),
        ({"plugins": ["forms", "cart"]}, "bookshop"),
        ({"plugins": ["forms", "cart"], "logic": "or", "core": ["6.8"]}, "bakery clinic"),
        ({"plugins": ["forms"], "versions": [FORMS | {"name": "2.10"}]}, "bakery"),
        ({"plugins": ["forms"], "versions": [FORMS | {"name": "2.1"}]}, ""),
        ({"versions": [FORMS | {"name": "2.10"}], "version_mode": "exclude"}, "bookshop"),
        ({"versions": [FORMS | {"name": "2.10"}, CART | {"name": "1.0+x"}]}, ""),
        ({"versions": [FORMS | {"name": "2.10"}, CART | {"name": "1.0+x"}], "version_logic": "or"}, "bakery bookshop"),
        ({"plugins": ["forms"], "statuses": [FORMS | {"name": "inactive"}]}, "bookshop"),
        ({"statuses": [FORMS | {"name": "inactive"}], "status_mode": "exclude"}, "bakery"),
        ({"php": ["8.2", "7.4"]}, "bakery clinic"),
        ({"plugins": ["cart"], "backup_mode": "direct"}, "bookshop clinic"),
        ({"backup_mode": "local"}, ""),
    ]
    slugs = {site.environment_id: slug for slug, site in fleet.items()}

    for wanted, expected in cases:
        results = siteops.admin.post("/filters/sites", wanted)["results"]
        assert " ".join(slugs[each["environment_id"]] for each in results) == expected, wanted


def test_the_path_form_looks_at_production_only(siteops, fleet):
    siteops.sync(fleet["clinic"], environment_id=fleet["clinic"].staging_id, plugins=[{"name": "forms"}])

    def sites(path):
        return siteops.admin.get(f"/filters/{path}")["sites"]

    assert sites("forms+plugins/sites/versions=/statuses=") == sites("forms+plugins/sites") == ["bakery", "bookshop"]
    assert sites("cart+plugins/sites/versions=1.0+x+cart+plugins,7+cart+plugins/statuses=") == ["bookshop"]
    assert sites("forms+plugins/sites/statuses=active+forms+plugins") == ["bakery"]
    assert "slug+type" in siteops.admin.get("/filters/forms/sites", expect=400)["message"]


def test_facets_are_counted_and_versions_come_in_phps_order(siteops, fleet):
    forms, unknown = siteops.admin.get("/filters/forms,unknown/versions/")
    [cart] = siteops.admin.get("/filters/cart/statuses")

    assert [(each["name"], each["type"]) for each in forms["versions"]] == [
        ("2.9", "plugins"),
        ("2.10", "plugins"),
        ("9", "themes"),
    ]
    assert unknown == {"name": "unknown", "versions": []}
    assert cart["statuses"] == [{"name": "active", "slug": "cart", "type": "plugins", "count": 2}]


def test_a_customer_sees_nothing_of_other_sites_not_even_their_titles(siteops, fleet):
    siteops.sync(fleet["bookshop"], plugins=[{"name": "forms", "title": "Bookshop Forms", "version": "2.9"}])
    member = siteops.user(account=fleet["bookshop"].account_id)

    assert [each["search"] for each in member.get("/site-filters")] == ["Themes", "Plugins", "Bookshop Forms (forms)"]
    assert [each["name"] for each in member.get("/filters/forms/versions")[0]["versions"]] == ["2.9"]
    for outsider in (siteops.user(), siteops.user(account=fleet["bakery"].account_id, level="domains-only")):
        assert outsider.post("/filters/sites", {}) == {"results": []}
        assert {each["type"] for each in outsider.get("/site-filters")} == {"subheader"}


def test_options_hold_only_what_active_sites_have_now(siteops, fleet):
    siteops.admin.delete(f"/sites/{fleet['clinic'].site_id}")
    siteops.sync(fleet["bookshop"], plugins=[])

    assert [each["name"] for each in siteops.admin.get("/site-filters")] == ["Themes", "Plugins", "a.b", "forms"]
