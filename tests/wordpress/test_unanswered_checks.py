"""A check that could not run never reads as one that found nothing."""

import pytest

from siteops_core.sdk import SiteError
from siteops_core.updates.health import REMOTE
from siteops_core.updates.networks import network_of
from siteops_core.wordpress.inventory.verification import SiteFiles, Status, verify_core
from siteops_core.wordpress.php import run_php
from tests.fakes.connection import LocalConnection
from tests.fakes.wordpress_org import WordPressOrg
from tests.harness.trees import write

pytestmark = pytest.mark.one_database


def break_queries(wordpress, containing):
    filtered = f"str_contains($sql, '{containing}') ? 'SELECT GONE()' : $sql"
    write(wordpress.path, {"wp-content/db.php": f"<?php add_filter('query', fn ($sql) => {filtered});"})


def test_a_network_whose_sites_cannot_be_listed_is_not_taken_for_an_empty_one(siteops, worker, sshd, new_wordpress):
    network = new_wordpress(multisite=True)
    network.add_plugin("forms")
    site, admin = siteops.enrol(sshd, network.path), siteops.admin
    break_queries(network, "SELECT blog_id FROM wp_blogs")

    assert "The takeover check could not run" in admin.command("sync-data", site.site_id)["response"]
    assert "sites could not be listed" in admin.get("/malware-findings")[0]["error"]
    assert [each["user_login"] for each in admin.get("/wordpress-users?role=administrator")] == ["admin"]

    targets = {"environments": [site.environment_id]}
    lookup = admin.post("/wordpress-users/lookup", {"user": "admin"} | targets)
    switch = admin.post("/components/deactivate", {"type": "plugin", "slug": "forms"} | targets)
    assert all("sites could not be listed" in job["results"][0]["error"] for job in (lookup, switch))
    with pytest.raises(SiteError, match="sites could not be listed"):
        network_of(LocalConnection(network.path))


def test_a_database_whose_structure_cannot_be_read_counts_as_changed_by_an_update(wordpress):
    def is_unchanged():
        before, after = (run_php(LocalConnection(wordpress.path), REMOTE / "traces.php", {}) for _ in range(2))
        return before["database"] == after["database"]

    assert is_unchanged()
    break_queries(wordpress, "information_schema")
    assert not is_unchanged()


@pytest.mark.parametrize("folder", ["wp-includes", "wp-includes/blocks"])
def test_a_core_folder_that_cannot_be_listed_is_unchecked(folder, tmp_path):
    core = {"wp-includes/version.php": "<?php $wp_version = '6.8';", "wp-includes/blocks/index.php": "<?php"}
    with WordPressOrg() as directory:
        directory.publish_core(write(tmp_path / "core", core))
        verdict = verify_core(SiteFiles(core="6.8", core_files={folder: None}), directory.lists(tmp_path / "lists"))

    assert (verdict.status, verdict.reason) == (Status.UNKNOWN, f"This login may not read {folder}.")
