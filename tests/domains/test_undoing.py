import pytest


def last_row(siteops, entity_type="dns_record"):
    return siteops.activity(f"entity_type={entity_type}")[-1]


def undo(domain, row, expect=200):
    return domain.client.post(f"{domain.path}/undo", {"activity_log_id": row["activity_log_id"]}, expect=expect)


@pytest.mark.one_database
def test_a_stale_change_is_refused_and_loses_nothing(siteops, powerdns, add_domain):
    domain, admin = add_domain(), siteops.admin
    opened = domain.add("TXT", "", "mine")
    path, version = f"{domain.dns}/records/{opened['id']}", opened["version"]
    admin.put(path, {"type": "TXT", "value": ["mine", "theirs"], "version": version})

    stale = {"type": "TXT", "value": opened["value"], "ttl": 60, "version": version}
    assert admin.put(path, stale, expect=409)["code"] == "record_changed"
    admin.delete(f"{path}?version={version}", expect=409)
    removal = {"record_status": "remove-record", "record_id": opened["id"], "record_version": version}
    assert "theirs" in admin.post(f"/dns/{domain.remote_id}/bulk", {"record_updates": [removal]})[0]["errors"][0]
    assert admin.put(path, {"type": "TXT", "ttl": 60})["data"]["ttl"] == 60

    assert powerdns.dig("example.com", "TXT") == ["mine", "theirs"]


@pytest.mark.one_database
def test_each_change_is_undone_from_its_row_unless_a_later_one_would_be_lost(siteops, powerdns, add_domain):
    domain = add_domain()
    record = domain.add("A", "www", "192.0.2.1")
    record = siteops.admin.put(f"{domain.dns}/records/{record['id']}", {"type": "CNAME", "value": "a.example"})["data"]
    siteops.admin.put(f"{domain.dns}/records/{record['id']}", {"type": "CNAME", "value": "b.example"})
    siteops.admin.delete(f"{domain.dns}/records/{record['id']}")
    created, retyped, changed, deleted = siteops.activity("entity_type=dns_record")

    undo(add_domain("example.org"), deleted, expect=404)
    undo(domain, deleted)
    assert undo(domain, deleted, expect=409)["code"] == "already_undone"
    assert undo(domain, retyped, expect=409)["code"] == "record_changed"
    assert powerdns.dig("www.example.com", "CNAME") == ["b.example."]
    undo(domain, changed)
    undo(domain, retyped)
    assert powerdns.dig("www.example.com", "A") == ["192.0.2.1"]
    undo(domain, created)
    assert domain.records() == []


def test_an_import_is_undone_whole_and_a_deleted_zone_comes_back(siteops, powerdns, add_domain):
    domain = add_domain()
    before = [domain.add("TXT", "", "MS=ms12345", ttl=60)]
    domain.load('@ TXT "other"\nwww A 192.0.2.1', replace=True)
    domain.load("later A 192.0.2.2")

    undo(domain, siteops.activity("entity_type=dns_zone")[0])
    assert (domain.records()[1:], powerdns.dig("later.example.com", "A")) == (before, ["192.0.2.2"])
    undo(domain, last_row(siteops, "dns_zone"))
    assert powerdns.dig("www.example.com", "A") == ["192.0.2.1"]

    siteops.admin.delete(f"{domain.path}/dns-zone")
    undo(domain, siteops.activity("entity_type=dns_zone&action=viewed")[0])
    assert powerdns.dig("example.com", "TXT") == ["other"]


@pytest.mark.one_database
def test_a_zone_that_was_deleted_at_the_vendor_can_be_made_again(siteops, powerdns, add_domain):
    domain = add_domain()
    powerdns.empty()

    assert siteops.admin.get(domain.dns, expect=404)["code"] == "zone_missing"
    siteops.admin.post(f"{domain.path}/activate-dns-zone")
    domain.add("A", "www", "192.0.2.1")
    assert powerdns.dig("www.example.com", "A") == ["192.0.2.1"]


@pytest.mark.one_database
def test_an_undo_puts_a_name_behind_cloudflares_proxy_again(siteops, cloudflare, add_domain):
    domain = add_domain()
    record = domain.add("A", "www", "192.0.2.1")
    next(iter(cloudflare.records[domain.remote_id].values())).update(proxied=True, ttl=1)
    domain.add("A", "ssh", "192.0.2.2")

    def proxied():
        [stored] = (records for zone_id, records in cloudflare.records.items() if zone_id in cloudflare.zones)
        return {each["name"]: each["proxied"] for each in stored.values()}

    siteops.admin.delete(f"{domain.dns}/records/{record['id']}")
    undo(domain, last_row(siteops))
    assert proxied() == {"www.example.com": True, "ssh.example.com": False}

    siteops.admin.delete(f"{domain.path}/dns-zone")
    undo(domain, siteops.activity("entity_type=dns_zone&action=viewed")[0])
    assert proxied() == {"www.example.com": True, "ssh.example.com": False}


@pytest.mark.one_database
def test_an_undo_gives_constellix_back_what_it_had(siteops, constellix, add_domain):
    domain = add_domain()
    hosts = [{"server": host, "priority": 10, "enabled": True} for host in ("mail.example.com", "spare")]
    redirect = {"url": "https://example.org/", "redirectType": "302", "hard": False}
    stored = constellix.records[domain.remote_id]
    stored["8"] = {"id": 8, "name": "", "type": "MX", "ttl": 60, "value": hosts}
    stored["9"] = {"id": 9, "name": "go", "type": "HTTP", "ttl": 60, "value": redirect}
    paths = {each["type"]: f"{domain.dns}/records/{each['id']}" for each in domain.records()}

    siteops.admin.put(paths["MX"], {"type": "MX", "value": "10 other.example.net"})
    undo(domain, last_row(siteops))
    for path in paths.values():
        siteops.admin.delete(path)
        undo(domain, last_row(siteops))

    assert {each["type"]: each["value"] for each in stored.values()} == {"MX": hosts, "HTTP": redirect}
