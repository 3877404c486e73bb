import pytest


def test_an_environment_is_added_changed_and_removed(siteops):
    site = siteops.add_site()
    path = f"/sites/{site.site_id}/environments"

    added = siteops.admin.post(path, {"environment": "STAGING", "address": "a.test", "password": "first"})
    siteops.admin.put(f"{path}/{added['environment_id']}", {"password": "second"})

    staging = siteops.environment(site, 1)
    assert (staging["environment"], staging["address"], staging["password"]) == ("Staging", "a.test", "second")
    assert (staging["monitor_enabled"], staging["updates_enabled"]) == (0, 1)
    others = siteops.admin.get(f"/environments?source_environment_id={site.environment_id}")
    assert [each["environment_id"] for each in others] == [added["environment_id"]]
    siteops.admin.delete(f"{path}/{added['environment_id']}")
    assert len(siteops.admin.get(path)) == 1
    assert [item["action"] for item in siteops.activity()] == ["created", "created", "updated", "deleted"]
    assert "second" not in str(siteops.activity())


def test_each_refusal_has_its_code(siteops):
    site, other = siteops.add_site(), siteops.add_site(staging={})
    path, admin = f"/sites/{site.site_id}/environments", siteops.admin

    assert admin.post(path, {}, expect=400)["code"] == "missing_environment"
    assert admin.post(path, {"environment": "production"}, expect=409)["code"] == "duplicate_environment"
    assert admin.put(f"{path}/{site.environment_id}", {}, expect=400)["code"] == "nothing_to_update"
    assert admin.delete(f"{path}/{site.environment_id}", expect=400)["code"] == "protected"
    assert admin.delete(f"{path}/{other.staging_id}", expect=404)["code"] == "not_found"
    assert admin.get(f"/sites/{site.site_id}/staging/sync/data", expect=404)["code"] == "not_found"


def test_a_changed_host_key_stops_work_until_it_is_accepted(siteops, worker, new_sshd, tmp_path):
    sshd = new_sshd()
    site = siteops.enrol(sshd, tmp_path)
    accept = f"/sites/{site.site_id}/environments/{site.environment_id}/host-key"
    assert siteops.admin.run("true", site.environment_id)["ok"]
    sshd.drop_connections()
    sshd.restart(new_host_keys=True)

    [refused] = siteops.admin.run("touch ran", site.environment_id)["results"]

    old, new = (siteops.environment(site)[f"{which}host_key_fingerprint"] for which in ("", "offered_"))
    assert old != new and old in refused["error"] and new in refused["error"]
    assert not (tmp_path / "ran").exists()
    siteops.admin.post(accept, {"fingerprint": old}, expect=409)
    siteops.admin.post(accept, {"fingerprint": new})
    assert siteops.admin.run("true", site.environment_id)["ok"]
    assert siteops.activity("action=accepted_host_key")[0]["context"] == {
        "environment": "Production",
        "old": old,
        "new": new,
    }


@pytest.mark.one_database
def test_a_password_is_enough_to_log_in(siteops, worker, sshd):
    login = {"address": sshd.host, "port": sshd.port, "username": sshd.username, "password": sshd.password}

    assert siteops.admin.run("echo in", siteops.add_site(production=login).environment_id)["response"] == "in\n"
