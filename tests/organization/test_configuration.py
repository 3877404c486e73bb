import pytest


def test_a_merge_keeps_other_keys_and_a_replacement_does_not(siteops):
    siteops.admin.post("/configurations", {"configurations": {"name": "Agency", "own_key": {"a": 1}}})
    merged = siteops.admin.post("/configurations/", {"configurations": {"maintenance_pricing": {"cost": 3.5}}})

    assert (merged["name"], merged["own_key"], merged["maintenance_pricing"]["cost"]) == ("Agency", {"a": 1}, "3.5")
    assert merged["usage_pricing"]["traffic"] == {"quantity": "1000000", "cost": "100", "interval": 12}
    assert siteops.ingest("configuration-get", 999)["configurations"] == merged

    siteops.admin.put("/configurations/global", {"mode": "maintenance", "hosting_plans": None})

    replaced = siteops.admin.get("/configurations")
    assert (replaced["name"], replaced["mode"], "own_key" in replaced) == ("SiteOps", "maintenance", False)


def test_a_customer_reads_only_the_shared_part_with_safe_html(siteops):
    secrets = {"intercom_secret_key": "hidden-1", "emails": {"password": "hidden-2"}}
    introduction = {"dns_introduction": "**Ours** <script>alert(1)</script>"}
    siteops.admin.post("/configurations", {"configurations": secrets | introduction})

    shown = siteops.user().get("/configurations")

    assert shown["dns_introduction_html"] == "<p><strong>Ours</strong> </p>\n"
    assert not {"default_key", *secrets} & set(shown)
    assert "hidden-" not in siteops.stored_text()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"usage_pricing": {"storage": {"quantity": 0, "cost": 1}}}, "usage_pricing.storage.quantity"),
        ({"colors": {"primary": "red;}"}}, "colors.primary"),
        ({"default_key": 999}, "default_key"),
    ],
)
def test_a_wrong_value_is_named_and_changes_nothing(siteops, change, field):
    refusal = siteops.admin.post("/configurations", {"configurations": {"name": "New", **change}}, expect=400)

    assert refusal["message"].startswith(field)
    assert siteops.admin.get("/configurations")["name"] == "SiteOps"


def test_global_defaults_reach_ingest_clients(siteops):
    assert siteops.admin.get("/defaults") == {"email": "", "timezone": "", "recipes": [], "users": []}

    siteops.admin.put("/defaults/global", {"email": "web@example.test", "timezone": "Europe/Oslo", "recipes": ["3"]})
    siteops.admin.put("/defaults/global", {"email": "not an address"}, expect=400)

    expected = {"email": "web@example.test", "timezone": "Europe/Oslo", "recipes": [3], "users": []}
    assert siteops.ingest("default-get")["defaults"] == expected
