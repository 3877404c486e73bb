import pytest

from siteops_core.sites.models import Site
from tests.fakes.server import Answer


def names(client):
    return [each["name"] for each in client.get("/domains")]


def test_a_domain_belongs_to_the_sites_customer_and_is_reached_by_who_pays(siteops, powerdns, add_domain):
    agency, customer, partner = siteops.account(), siteops.account("Customer"), siteops.account()
    site = siteops.add_site(account=agency, customer_id=customer, shared_with=[partner])
    payer, sharer = siteops.user(account=agency), siteops.user(account=partner)

    domain = add_domain(" https://WWW.Bücher.Example./shop ", payer, site_id=site.site_id)

    shown = payer.get(domain.path)
    assert (domain.name, powerdns.zones()) == ("xn--bcher-kva.example", ["xn--bcher-kva.example."])
    assert powerdns.dig(domain.name, "SOA")[0].startswith("ns1.example.net. ")
    assert shown["accounts"] == [{"account_id": customer, "name": "Customer"}]
    assert ([each["id"] for each in shown["connected_sites"]], shown["provider_id"]) == ([site.site_id], "")
    assert names(payer) == names(siteops.user(account=customer, level="domains-only")) == [domain.name]
    assert names(sharer) == names(siteops.user(account=customer, level="sites-only")) == []
    overview = f"/sites/{site.site_id}/details"
    assert (len(payer.get(overview)["domains"]), sharer.get(overview)["domains"]) == (1, [])
    assert siteops.user(account=customer).get("/accounts")[0]["metrics"]["domains"] == 1
    sharer.post("/domains", {"name": "other.example", "site_id": site.site_id}, expect=403)
    assert siteops.admin.post("/domains", {"name": "bücher.example"}, expect=409)["code"] == "domain_exists"
    siteops.admin.delete(f"/sites/{site.site_id}")
    assert payer.get(domain.dns, expect=403)["code"] == "token_invalid"


@pytest.mark.one_database
def test_what_is_no_domain_is_refused(siteops):
    for name in ("", "com", "co.uk", "192.0.2.1", "a b.example", "-a.example", "a..example", "owner@example.com"):
        assert siteops.admin.post("/domains", {"name": name, "create_dns_zone": False}, expect=400)["errors"], name


def test_a_customer_cannot_take_over_another_zone_or_a_part_of_it(siteops, powerdns, add_domain):
    site = siteops.add_site()
    customer = siteops.user(account=site.account_id)
    add_domain().add("A", "shop", "192.0.2.1")
    powerdns.call("POST", "zones", {"name": "unlisted.example.", "kind": "Native", "nameservers": ["ns.example.net."]})

    for name in ("unlisted.example", "shop.unlisted.example", "shop.example.com"):
        customer.post("/domains", {"name": name, "site_id": site.site_id}, expect=403)

    assert "would hide" in siteops.admin.post("/domains", {"name": "shop.example.com"}, expect=409)["message"]
    assert (names(siteops.admin), powerdns.dig("shop.example.com", "A")) == (["example.com"], ["192.0.2.1"])
    assert add_domain("unlisted.example").remote_id == "unlisted.example."


def test_a_zone_that_cannot_be_made_leaves_no_domain(siteops, constellix, add_domain):
    constellix.fault = lambda call: call.method == "POST" and Answer(500)
    assert siteops.admin.post("/domains", {"name": "example.com"}, expect=502)["code"] == "dns_error"
    assert names(siteops.admin) == []

    domain = add_domain(create_dns_zone=False)
    assert siteops.admin.get(domain.dns, expect=404)["code"] == "no_zone"
    assert siteops.admin.post(f"{domain.path}/activate-dns-zone", expect=500)["code"] == "activation_failed"
    constellix.fault = lambda call: None
    assert {siteops.admin.post(f"{domain.path}/activate-dns-zone")["remote_id"] for _ in "12"} == set(constellix.zones)


def test_only_the_owner_moves_a_domain(siteops, add_domain):
    first, second = siteops.add_site(), siteops.add_site()
    domain = add_domain(site_id=first.site_id, create_dns_zone=False)
    link, owner = f"{domain.path}/update-site-link", siteops.user(account=first.account_id, level="full-billing")

    member = siteops.user(account=first.account_id)
    assert member.post(link, {"site_id": first.site_id}, expect=403)["code"] == "permission_denied_domain"
    assert owner.post(link, {"site_id": second.site_id}, expect=403)["code"] == "permission_denied_site"
    siteops.admin.post(link, {"site_id": second.site_id})
    assert names(owner) == []
    siteops.admin.put(f"/domains/{domain.domain_id}/account", {"account_ids": [first.account_id, second.account_id]})
    assert len(siteops.admin.get(domain.path)["accounts"]) == 2
    owner.post(link, {"site_id": first.site_id}, expect=403)


@pytest.mark.one_database
def test_each_refusal_has_the_code_that_clients_expect(siteops, add_domain):
    domain, admin, stranger = add_domain(create_dns_zone=False), siteops.admin, siteops.user(account=siteops.account())
    link, own = f"{domain.path}/update-site-link", f"/domains/{domain.domain_id}"
    ownerless = siteops.add_site()
    with siteops.installation.writing() as ctx:
        ctx.db.get_one(Site, ownerless.site_id).customer_id = None

    assert admin.delete(f"{domain.path}/dns-zone", expect=404)["code"] == "zone_not_found"
    assert admin.post(link, {}, expect=400)["code"] == "missing_param"
    assert admin.post(link, {"site_id": ownerless.site_id}, expect=400)["code"] == "no_customer_account"
    assert stranger.delete(own, expect=403)["code"] == "domain_delete_failed"
    admin.delete(own)
    assert admin.delete(own, expect=404)["code"] == "domain_delete_failed"


def test_a_deleted_zone_can_be_brought_back_from_the_activity_log(siteops, powerdns, add_domain):
    domain = add_domain()
    domain.add("MX", "@", "10 mx.example.net")

    assert siteops.admin.delete(f"/domains/{domain.domain_id}")["removed"] == ["dns_zone"]

    assert powerdns.zones() == names(siteops.admin) == []
    [copy] = [row["context"]["zone"] for row in siteops.activity() if "zone" in (row.get("context") or {})]
    add_domain().load(copy)
    assert powerdns.dig("example.com", "MX") == ["10 mx.example.net."]


def test_a_zone_stays_with_its_provider_and_a_failure_to_remove_it_only_warns(siteops, constellix, add_domain):
    domain = add_domain()
    siteops.configure(dns_provider="powerdns")
    domain.add("A", "", "192.0.2.1")
    constellix.fault = lambda call: call.method == "DELETE" and Answer(500)

    siteops.admin.delete(f"{domain.path}/dns-zone", expect=502)
    deleted = siteops.admin.delete(f"/domains/{domain.domain_id}")

    assert (deleted["removed"], len(deleted["warnings"]), names(siteops.admin)) == ([], 1, [])
    [row] = siteops.activity("entity_type=domain&action=deleted")
    assert row["context"] == {"removed": [], "warnings": deleted["warnings"]}


def test_an_account_lists_its_own_domains_and_those_of_the_sites_that_it_pays_for(siteops, add_domain):
    agency, customer = siteops.account(), siteops.account()
    siteops.add_site(account=agency, customer_id=customer)
    for name, account in (("own.example", agency), ("client.example", customer), ("other.example", siteops.account())):
        add_domain(name, account_id=account, create_dns_zone=False)

    def listed(account, level="full"):
        shown = siteops.user(account=account, level=level).get(f"/accounts/{account}")
        return [each["name"] for each in shown["domains"]]

    assert listed(agency) == ["client.example", "own.example"]
    assert (listed(customer), listed(customer, "sites-only")) == (["client.example"], [])
