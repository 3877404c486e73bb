from dataclasses import asdict
from datetime import timedelta

import pytest

from siteops_core.base.clock import now
from siteops_core.sdk import CredentialsRefused
from siteops_core.sdk.testing.registrar import CONTACT, NAME, RegistrarContract
from siteops_providers.registrar_a import RegistrarA
from siteops_providers.registrar_b import RegistrarB
from tests.fakes.registrars import FakeHover, FakeSpaceship
from tests.fakes.server import Answer
from tests.harness.clients import eventually
from tests.harness.providers import add_provider


@pytest.fixture
def spaceship():
    with FakeSpaceship() as vendor:
        vendor.register(NAME)
        yield vendor


@pytest.fixture
def hover():
    with FakeHover() as vendor:
        vendor.register(NAME)
        yield vendor


class TestRegistrarA(RegistrarContract):
    @pytest.fixture
    def driver(self, spaceship):
        return RegistrarA(spaceship.credentials, base_url=spaceship.url)

    def test_the_list_is_paged_and_stands_in_when_a_domains_reads_are_spent(self, driver, spaceship):
        for number in range(250):
            spaceship.register(f"a{number}.example")
        assert len(driver.domains()) == 251
        assert {driver.registration(NAME).contacts["owner"].email for _ in range(7)} == {"owner@example.net"}


class TestRegistrarB(RegistrarContract):
    @pytest.fixture
    def driver(self, hover):
        return RegistrarB(hover.credentials, base_url=hover.url)

    def test_a_session_is_kept_until_the_vendor_ends_it(self, driver, hover):
        driver.verify()
        RegistrarB(hover.credentials, base_url=hover.url, state=driver.state).verify()
        hover.sessions.clear()
        driver.verify()
        assert hover.writes.count(("POST", "/signin/auth.json")) == 2

    def test_a_session_is_kept_for_48_hours(self, driver, monkeypatch):
        kept = {}
        monkeypatch.setattr(driver.state, "set", lambda name, value, lasts: kept.update({name: lasts}))
        driver.verify()
        assert kept == {"cookie": timedelta(hours=48)}

    def test_a_refused_sign_in_is_not_repeated(self, hover):
        driver = RegistrarB({"username": "owner", "password": "hover-password"}, base_url=hover.url)
        for _ in range(3):
            with pytest.raises(CredentialsRefused, match="totp_secret"):
                driver.verify()
        assert len(hover.writes) == 1


@pytest.fixture
def attached(siteops, add_domain):
    def attach(slug, vendor):
        siteops.configure(**{f"provider_{slug}_base_url": vendor.url})
        domain, row = add_domain(NAME, create_dns_zone=False), add_provider(siteops.admin, slug, **vendor.credentials)
        siteops.admin.put(f"/domains/{domain.domain_id}/account", {"account_ids": [], "provider_id": row})
        return domain

    return attach


def test_the_controls_reach_the_registrar_and_only_successes_are_logged(siteops, spaceship, attached):
    admin, path = siteops.admin, attached("registrar_a", spaceship).path
    assert [admin.get(path)["provider"]["locked"] for _ in "12"] == ["off", "off"]
    assert spaceship.spent["GET", f"/domains/{NAME}"] == 1

    admin.get(f"{path}/lock_on")
    admin.get(f"{path}/privacy_off")
    admin.post(f"{path}/nameservers", {"nameservers": ["A.example.org.", "b.example.org", ""]})
    admin.post(
        f"{path}/contacts", {"contacts": {"tech": asdict(CONTACT) | {"phone": "+1 (302) 555-0100"}, "admin": {}}}
    )
    assert admin.get(f"{path}/auth_code") == {"content": f"code-of-{NAME}"}
    refusal = admin.post(f"{path}/contacts", {"contacts": {"tech": asdict(CONTACT) | {"city": "Köln"}}}, expect=400)
    admin.post(f"{path}/nameservers", {"nameservers": ["a.example.org", "A.example.org"]}, expect=400)
    assert admin.get(f"{path}/lock_maybe", expect=404)["code"] == "request_invalid"

    shown = admin.get(path)["provider"]
    assert (shown["locked"], shown["whois_privacy"], shown["contacts"]["tech"]) == ("on", "off", asdict(CONTACT))
    assert shown["nameservers"] == [{"value": "a.example.org"}, {"value": "b.example.org"}]
    assert "city: must be ASCII" in refusal["message"]
    assert spaceship.domains[NAME]["contacts"]["attributes"] == ["nexus"]
    actions = [row["action"] for row in siteops.activity("entity_type=domain")]
    assert actions[2:] == ["locked", "disabled", "updated", "updated", "executed"]
    assert siteops.activity("action=updated")[-2]["context"] == {"nameservers": ["a.example.org", "b.example.org"]}
    assert "code-of" not in siteops.stored_text()

    admin.get(f"{path}/lock_off")
    admin.get(f"{path}/privacy_on")
    shown = admin.get(path)["provider"]
    assert (shown["locked"], shown["whois_privacy"]) == ("off", "on")
    assert [row["action"] for row in siteops.activity("entity_type=domain")][-2:] == ["unlocked", "enabled"]


@pytest.mark.one_database
@pytest.mark.parametrize(("slug", "fake"), [("registrar_a", "spaceship"), ("registrar_b", "hover")])
def test_renewal_changes_only_when_asked_for(siteops, attached, slug, fake, request):
    vendor, admin = request.getfixturevalue(fake), siteops.admin

    def renews():
        return vendor.domains[NAME].get("autoRenew", vendor.domains[NAME].get("autorenew") == "on")

    domain = attached(slug, vendor)
    assert admin.get(domain.path)["expires_at"].startswith("2099-05-01")
    admin.post(f"{domain.path}/renewal", {"auto_renew": True})
    deleted = admin.delete(f"/domains/{domain.domain_id}")
    assert (deleted["auto_renew"], "renewed and billed" in deleted["message"], renews()) == (True, True, True)

    ending = f"/domains/{attached(slug, vendor).domain_id}?stop_renewing=true"
    vendor.fault = lambda call: call.method == "PUT" and Answer(400, {"detail": "No"})
    admin.delete(ending, expect=400)
    vendor.fault = lambda call: None
    assert (admin.delete(ending)["auto_renew"], renews()) == (False, False)


def test_a_new_connection_attaches_at_once_and_is_not_deleted_unawares(siteops, worker, hover, add_domain):
    admin, domain = siteops.admin, add_domain(NAME, create_dns_zone=False)
    siteops.configure(provider_registrar_b_base_url=hover.url)

    row = add_provider(admin, "registrar_b", **hover.credentials)

    eventually(lambda: admin.get("/domains")[0]["expires_at"])
    refusal = admin.delete(f"/providers/{row}", expect=409)
    assert (NAME in refusal["message"], admin.get(domain.path)["provider_id"]) == (True, row)
    admin.delete(f"/providers/{row}?detach_domains=true")
    assert [(each["provider_id"], each["expires_at"]) for each in admin.get("/domains")] == [("", None)]


def test_a_domain_without_a_registrar_says_so(siteops, add_domain):
    path = add_domain(NAME, create_dns_zone=False).path
    assert siteops.admin.get(path)["provider"]["errors"]
    assert siteops.admin.get(f"{path}/auth_code", expect=400)["code"] == "no_domain"


def test_the_daily_sync_attaches_only_what_an_administrator_added_and_warns_once(siteops, spaceship, add_domain):
    site = siteops.add_site()
    owner = siteops.user(account=site.account_id, level="full-billing")
    siteops.configure(provider_registrar_a_base_url=spaceship.url)
    row = add_provider(siteops.admin, "registrar_a", **spaceship.credentials)
    spaceship.register("soon.example", (now() + timedelta(days=5)).isoformat())
    add_domain("soon.example", site_id=site.site_id, create_dns_zone=False)
    add_domain(NAME, owner, site_id=site.site_id, create_dns_zone=False)

    siteops.run_recurring("registrar-sync")
    siteops.run_recurring("registrar-sync")

    listed = [(each["provider_id"], each["status"]) for each in owner.get("/domains")]
    assert listed == [("", ""), (row, "registered")]
    assert sorted(mail["To"] for mail in siteops.mail()) == [siteops.admin.email, owner.email]
    spaceship.fault = lambda call: Answer(401)
    siteops.run_recurring("registrar-sync")
    assert [(each["provider_id"], each["status"]) for each in owner.get("/domains")] == listed
    assert siteops.mail()[-1]["Subject"] == "Registrars could not be read"
