import json
import re

import pytest
from webtest import TestApp

from siteops_core.app import App
from siteops_core.sites.ingest.client import report
from tests.harness.installations import CLI_TOKEN

COLUMNS = {
    "sites": "site_id account_id customer_id name site provider_id provider_site_id provider token status details "
    "screenshot",
    "environments": "environment_id site_id environment address username password protocol port home_directory "
    "database_name database_username database_password offload_enabled offload_provider offload_access_key "
    "offload_secret_key offload_bucket offload_path token php_memory storage visits core core_verify_checksums "
    "subsite_count home_url capture_pages screenshot monitor_enabled updates_enabled updates_exclude_themes "
    "updates_exclude_plugins",
    "accounts": "account_id billing_user_id name defaults plan metrics status",
    "account_site": "account_site_id account_id site_id",
    "account_user": "account_user_id account_id user_id level",
}


@pytest.fixture
def shop(siteops):
    production = {"password": 'p"ä\\ss', "updates_exclude_plugins": ["a", "b"], "monitor_enabled": True}
    variables = [{"key": "A", "value": "1"}]
    site = siteops.add_site(
        "shop", production=production, staging={}, shared_with=[siteops.account()], environment_vars=variables
    )
    siteops.sync(site, core="6.8", storage=5, plugins=[{"name": "forms", "version": "2.10"}], details={"db_size": "9"})
    siteops.user(account=site.account_id, level="full-billing")
    return site


def test_connect_sends_every_row_as_strings_with_exactly_the_clients_columns(siteops, shop):
    retired = siteops.add_site("retired")
    siteops.admin.put(f"/sites/{retired.site_id}/accounts", {"customer_id": ""})
    siteops.admin.delete(f"/sites/{retired.site_id}")

    reply = siteops.admin.post("/cli/connect", {})

    assert reply == siteops.anonymous.post("/cli/connect", {"token": reply["token"]})
    assert set(reply) - set(COLUMNS) == {
        *("token", "api_url", "gui_url", "configurations", "defaults", "providers", "domains", "account_domain")
    }
    for table, columns in COLUMNS.items():
        assert reply[table]
        for row in reply[table]:
            assert set(row) == {*columns.split(), "created_at", "updated_at"}
            assert all(isinstance(value, str | None) for value in row.values())
            assert all(row[name].isdigit() for name in row if name.endswith("_id") and "provider" not in name)
            assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", row["updated_at"])
    site, inactive = reply["sites"]
    details, production = json.loads(site["details"]), reply["environments"][0]
    assert (inactive["status"], inactive["customer_id"]) == ("inactive", "0")
    assert (details["key"], details["backup_settings"]["active"], details["storage"]) == ("", True, 5)
    assert details["environment_vars"] == [{"key": "A", "value": "1"}]
    assert [each["environment"] for each in details["environments"]] == ["Production", "Staging"]
    shown = ("password", "monitor_enabled", "updates_exclude_plugins", "updates_exclude_themes", "port")
    assert [production[name] for name in shown] == ['p"ä\\ss', "1", "a,b", None, "22"]

    siteops.admin.put(f"/sites/{shop.site_id}/environments/{shop.environment_id}", {"password": "changed"})
    assert siteops.admin.post("/cli/connect")["environments"][0]["password"] == "changed"


def test_connect_refuses_everyone_else_and_needs_no_more_queries_for_more_sites(siteops, shop):
    siteops.anonymous.post("/cli/connect", {"token": "wrong"}, expect=401)
    siteops.anonymous.post("/cli/connect", {"token": True}, expect=401)
    siteops.user().post("/cli/connect", {}, expect=403)

    with siteops.statements() as few:
        siteops.admin.post("/cli/connect")
    siteops.add_site(staging={})
    with siteops.statements() as more:
        siteops.admin.post("/cli/connect")

    assert len(more) == len(few)


def test_the_raw_commands_send_one_record_whole(siteops, shop):
    siteops.add_site()
    site = siteops.ingest("site-get-raw", str(shop.site_id))["site"]
    account = siteops.ingest("account-get-raw", account_id=str(shop.account_id))
    partner = siteops.ingest("account-get-raw", account_id=site["shared_with"][0]["account_id"])

    production, _ = site["environments"]
    assert json.loads(production["plugins"])[0]["version"] == "2.10"
    assert (json.loads(production["details"])["db_size"], production["users"]) == ("9", "[]")
    assert account["users"] == account["account"]["users"]
    assert account["account"]["billing_user_id"] == account["users"][0]["user_id"]
    assert json.loads(account["account"]["metrics"])["sites"] == 1
    assert (partner["sites"], partner["account"]["billing_user_id"]) == (site["shared_with"], "0")
    assert siteops.ingest("providers-list-raw", 999_999)["providers"] == []
    siteops.ingest("account-get-raw", account_id=999_999, expect=404)


def test_a_client_gets_and_may_post_back_its_own_provider_slugs(siteops, shop):
    siteops.configure(client_slugs="host_a=kinsta,host_b=gridpane,host_c=rocketdotnet,ssh=plain")

    assert siteops.ingest("site-get-raw", shop.site_id)["site"]["provider"] == "plain"
    siteops.ingest("update-site", shop.site_id, {"provider": "plain"})
    assert siteops.admin.get("/sites/shop")["provider"] == "ssh"


@pytest.mark.one_database
def test_the_fixed_path_of_an_existing_client_works(siteops):
    root = "/wp-json/captaincore/v1"
    app = App(siteops.installation.overrides | {"api_root": root, "public_url": "https://panel.example.test"})

    reply = TestApp(app.wsgi()).post_json(f"{root}/cli/connect", {}, headers=siteops.admin.headers).json

    app.installation.close()
    assert (reply["api_url"], reply["gui_url"]) == (
        f"https://panel.example.test{root}/api",
        "https://panel.example.test",
    )


def test_guessing_a_short_token_is_throttled_and_stops_no_worker(siteops, shop):
    siteops.serve()
    for number in range(30):
        siteops.ingest("default-get", token=f"guess {number}", expect=404)

    siteops.ingest("default-get", expect=429)
    siteops.anonymous.post("/cli/connect", {"token": CLI_TOKEN}, expect=429)
    assert report(siteops.installation, "token", site_id=shop.site_id, token_key="from our worker")
    siteops.configure(cli_token="x" * 32)
    siteops.ingest("default-get", token="x" * 32)


def test_settings_are_shown_without_their_secrets(siteops):
    settings = siteops.admin.get("/configs")

    assert (settings["api_root"], settings["offline"], settings["cli_token"]) == ("/v1", True, "**********")


def test_without_a_configured_token_a_generated_one_of_64_characters_serves(siteops):
    siteops.configure(cli_token="")

    token = siteops.admin.post("/cli/connect")["token"]

    assert re.fullmatch(r"[A-Za-z0-9]{64}", token)
    siteops.ingest("default-get", token=token)
    for wrong in ("", CLI_TOKEN):
        siteops.ingest("default-get", token=wrong, expect=404)


def test_clients_get_the_domains_and_their_links_to_accounts(siteops, shop):
    accounts = [shop.account_id, siteops.account()]
    domains = [
        siteops.admin.post("/domains", {"name": f"d{each}.example", "account_id": each, "create_dns_zone": False})
        for each in accounts
    ]
    links = [(str(account), str(domain["domain_id"])) for account, domain in zip(accounts, domains, strict=True)]

    everything = siteops.admin.post("/cli/connect")
    one = siteops.anonymous.post("/api", {"command": "account-get-raw", "token": CLI_TOKEN, "account_id": accounts[0]})

    assert [each["name"] for each in everything["domains"]] == [each["name"] for each in domains]
    assert all(isinstance(value, str | None) for row in everything["domains"] for value in row.values())
    assert [(each["account_id"], each["domain_id"]) for each in everything["account_domain"]] == links
    assert one["domains"] == one["account"]["domains"] == everything["account_domain"][:1]
