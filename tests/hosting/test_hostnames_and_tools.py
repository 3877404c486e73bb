import pytest

from tests.fakes.kinsta import KEY
from tests.fakes.rocket_net import LOGIN, SITE, STAGING, RocketNet
from tests.fakes.routed import failing
from tests.harness.providers import add_provider


def test_a_hostname_is_added_verified_made_primary_and_the_old_one_removed(kinsta, hosted, drive):
    member, path = hosted.member, f"/sites/{hosted.site_id}/production/domains"
    assert member.post(path, {"domain_name": "https://Straße.example/"}, expect=202)["operation_id"]
    kinsta.finish()
    old, new = member.get(path)
    assert (old["is_active"], old["is_primary"], new["is_active"]) == (True, True, False)
    assert new["verification_records"] == [
        {"name": "_cf-custom-hostname.xn--strae-oqa.example", "type": "TXT", "value": "proof"}
    ]

    kinsta.faults[f"GET /sites/environments/domains/{new['id']}/verification-records"] = failing(500)
    member.post(f"{path}/verify", {"domain_id": new["id"]}, expect=502)
    kinsta.pending.clear()
    check = {"site_id": hosted.site_id, "domain_id": new["id"]}
    assert member.post("/providers/host_a/check-verification", check)["is_active"]

    assert member.delete(path, {"domain_ids": [old["id"]]}, expect=400)["code"] == "protected"
    member.put(f"{path}/primary", {"domain_id": new["id"]}, expect=202)
    assert drive(member)["status"] == "done"
    member.delete(path, {"domain_ids": [old["id"]]}, expect=202)
    kinsta.finish()
    assert [(each["id"], each["is_primary"]) for each in member.get(path)] == [(new["id"], True)]


@pytest.mark.one_database
def test_the_host_s_own_name_needs_no_verifying(kinsta, hosted):
    [live] = kinsta.environments.values()
    assert live.domains[live.primary].endswith(".test")
    # No worker runs here, so nothing visits this name.
    live.domains[live.primary] = "acme.kinsta.cloud"
    kinsta.faults[f"GET /sites/environments/domains/{live.primary}/verification-records"] = failing(404)

    assert hosted.member.get(f"/sites/{hosted.site_id}/production/domains")[0]["is_active"]


def test_another_sites_hostname_and_a_host_without_any_are_refused(siteops, kinsta, hosted):
    foreign, path = kinsta.environment(kinsta.add_site("Other")).primary, f"/sites/{hosted.site_id}/production/domains"
    assert hosted.member.delete(path, {"domain_ids": [foreign]}, expect=404)["code"] == "domain_not_found"
    hosted.member.put(f"{path}/primary", {"domain_id": foreign}, expect=404)
    hosted.member.post(path, {"domain_name": "not a name"}, expect=400)
    assert kinsta.operations == {}
    for site, code in ((siteops.add_site(), "not_supported"), (siteops.add_site(provider="host_a"), "no_provider")):
        assert siteops.admin.get(f"/sites/{site.site_id}/production/domains", expect=400)["code"] == code


def test_a_site_does_not_lend_its_private_row_to_other_members(siteops, kinsta):
    account, remote = siteops.account(), kinsta.add_site("Acme")
    owner, colleague = siteops.user(account=account), siteops.user(account=account)
    row = add_provider(owner, "host_a", api=KEY)
    site = siteops.add_site(account=account, provider="host_a", provider_id=row, provider_site_id=remote)
    path = f"/sites/{site.site_id}/production/phpmyadmin"
    assert owner.get(path) == {"url": f"https://db.example.test/{kinsta.environment(remote).id}"}
    colleague.get(path, expect=403)


def test_an_expired_token_is_renewed_once_and_kept(siteops):
    with RocketNet() as rocket:
        siteops.configure(provider_host_c_base_url=rocket.url)
        rows = [add_provider(siteops.admin, "host_c", token="the-first-token", **login) for login in ({}, LOGIN)]
        bare, full = (
            siteops.add_site(provider="host_c", provider_id=row, provider_site_id=SITE, staging={}) for row in rows
        )
        assert siteops.admin.get(f"/sites/{bare.site_id}/staging/phpmyadmin")["url"].endswith(str(STAGING))

        rocket.tokens.clear()
        assert "seven days" in siteops.admin.get(f"/sites/{bare.site_id}/production/phpmyadmin", expect=502)["message"]
        for _ in range(2):
            assert siteops.admin.get(f"/sites/{full.site_id}/production/phpmyadmin")["url"].endswith(str(SITE))
        assert rocket.count("POST", "/login") == 1


def test_a_hostname_that_the_host_refuses_is_the_callers_to_correct(kinsta, hosted):
    kinsta.faults[f"POST /sites/environments/{kinsta.environment(hosted.remote_id).id}/domains"] = failing(400, 1)

    refusal = hosted.member.post(f"/sites/{hosted.site_id}/production/domains", {"domain_name": "a.test"}, expect=400)

    assert refusal["code"] == "provider_refused"
