import pytest

from tests.harness.clients import eventually
from tests.harness.processes import free_port


def test_a_sync_shows_the_sites_real_plugins(siteops, site, wordpress):
    wordpress.add_plugin("contact-form", version="2.10", title="Contact <b>Form</b>", active=True)

    job = siteops.admin.finished(siteops.admin.get(f"/sites/{site.site_id}/PRODUCTION/sync/data")["token"])

    stored = siteops.environment(site)
    [plugin] = [each for each in stored["plugins"] if each["name"] == "contact-form"]
    assert job["ok"], job
    assert (plugin["version"], plugin["status"], len(plugin["hash"])) == ("2.10", "active", 64)
    assert (stored["home_url"], stored["stale"]) == (wordpress.url, False)
    assert (stored["core_verify_checksums"], stored["details"]["core_checksum_details"]["status"]) == (None, "unknown")
    assert len(siteops.admin.post("/filters/sites", {"plugins": [{"name": "contact-form"}]})["results"]) == 1


def test_a_failed_sync_keeps_the_last_inventory_and_marks_it_stale(siteops, site, wordpress):
    siteops.admin.command("sync-data", site.site_id)
    before, config = siteops.environment(site), wordpress.path / "wp-config.php"
    config.rename(config.with_name("moved"))

    failed = siteops.admin.command("sync-data", site.site_id)

    stale = siteops.environment(site)
    assert not failed["ok"] and "WordPress step" in failed["results"][0]["error"]
    assert (stale["stale"], stale["themes"], stale["synced_at"]) == (True, before["themes"], before["synced_at"])
    assert "wp-config.php" in siteops.admin.get("/sites")[0]["connection_errors"]
    config.with_name("moved").rename(config)
    assert siteops.admin.command("sync-data", site.site_id)["ok"]
    assert (siteops.environment(site)["stale"], siteops.admin.get("/sites")[0]["connection_errors"]) == (False, "")


@pytest.mark.one_database
def test_a_folder_that_never_held_wordpress_gets_a_minimal_sync(siteops, worker, sshd, tmp_path):
    site = siteops.enrol(sshd, tmp_path)

    job = siteops.admin.command("sync-data", site.site_id, environment="Both")

    assert (job["ok"], job["response"], siteops.environment(site)["token"]) == (True, "WordPress not found\n", "basic")


def test_a_result_is_kept_while_the_service_is_down(siteops, site):
    siteops.configure(internal_url=f"http://127.0.0.1:{free_port()}")

    job = siteops.admin.command("sync-data", site.site_id)

    assert "is kept" in job["response"]
    assert siteops.environment(site)["core"] == ""
    siteops.configure(internal_url="")
    assert eventually(lambda: siteops.environment(site)["themes"])
