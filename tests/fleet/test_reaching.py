import json

import pytest

from siteops_core.sites.models import Environment

FORWARDING = ["DisableForwarding no"]
PHAR = "<?php echo 'lent: ', implode('|', array_slice($argv, 1)), \"\\n\"; file_put_contents('where', __FILE__);"


def test_sites_are_reached_through_a_jump_host_whose_key_is_pinned(siteops, worker, new_sshd, tmp_path):
    jump, behind, admin = new_sshd(config=FORWARDING), new_sshd(), siteops.admin
    site = siteops.enrol(behind, tmp_path)
    key = admin.post("/keys", {"title": "Jump", "key": jump.private_key})["key_id"]
    added = siteops.cli("jump-host", "add", jump.destination, "--key", key, "--account", site.account_id, "--json")
    host_id = json.loads(added.stdout)["jump_host_id"]

    def run():
        job = admin.run("head -c 3000000 /dev/zero | wc -c", site.environment_id)
        return job["results"][0]["error"] or job["response"].strip()

    assert run() == "3000000" and "Accepted publickey" in jump.log
    jump.restart(new_host_keys=True)
    assert "at the jump host 127.0.0.1, the server's key changed" in run()
    [host] = admin.get("/jump-hosts")
    assert siteops.environment(site)["offered_host_key_fingerprint"] == ""
    siteops.cli("jump-host", "accept-key", host_id, host["offered_host_key_fingerprint"])
    assert run() == "3000000"

    closed = new_sshd()
    login = {"address": closed.host, "port": closed.port, "username": closed.username, "password": closed.password}
    own = admin.post("/jump-hosts", login)["jump_host_id"]
    siteops.cli("site", "set", "--all", "--jump-host", own)
    assert "allows TCP forwarding" in run() and closed.password not in siteops.stored_text()
    siteops.cli("site", "set", "--all", "--jump-host", 0)
    assert run() == "3000000"

    with siteops.installation.writing() as ctx:
        customers = ctx.db.get_one(Environment, site.environment_id)
        customers.login_is_trusted, customers.password = False, behind.password
    assert "name lookup step" in run()


@pytest.mark.one_database
def test_a_site_is_added_through_a_jump_host(siteops, worker, new_sshd, wordpress):
    jump, behind = new_sshd(config=FORWARDING), new_sshd()
    login = {"address": jump.host, "port": jump.port, "username": jump.username, "password": jump.password}
    host_id = siteops.admin.post("/jump-hosts", login)["jump_host_id"]
    add = ["site", "add", "shop", "--ssh", behind.destination, "--path", wordpress.path]

    assert "no jump host" in siteops.cli(*add, "--jump-host", host_id + 1, expect=1).output
    added = json.loads(siteops.cli(*add, "--key", behind.private_key_file, "--jump-host", host_id, "--json").stdout)

    [host] = siteops.admin.get("/jump-hosts")
    assert host["environment_ids"] == [added["environment_id"]] and host["host_key_fingerprint"]
    logins = jump.log.count("Accepted password")
    assert siteops.admin.run("true", added["environment_id"])["ok"] and jump.log.count("Accepted password") > logins


@pytest.mark.one_database
def test_wp_cli_is_lent_for_one_run(siteops, worker, sshd, tmp_path):
    site, code = siteops.enrol(sshd, tmp_path), "wp option get 'a b'\necho c | xargs wp\nexit 3"
    assert "SITEOPS_WP_CLI_PHAR" in siteops.admin.run(code, site.environment_id)["results"][0]["error"]
    siteops.configure(wp_cli_phar=str(phar := tmp_path / "wp-cli.phar"))
    assert "cannot read the file" in siteops.admin.run(code, site.environment_id)["results"][0]["error"]
    phar.write_text(PHAR)

    job = siteops.admin.run(code, site.environment_id)

    assert (job["response"], job["results"][0]["exit_code"]) == ("lent: option|get|a b\nlent: c\n", 3)
    assert not (tmp_path / (tmp_path / "where").read_text()).parent.exists()


def test_an_import_takes_labels_and_settings_and_names_the_logins_that_fail(siteops, sshd, tmp_path):
    login = f"{sshd.host},{sshd.port},{sshd.username},{sshd.password}"
    (file := tmp_path / "sites.csv").write_text(
        "Name,Address,Port,Username,Password,Home directory,Labels,Backup interval,"
        "Monitor enabled,Updates enabled,Updates core\n"
        f'good.test,{login},{tmp_path},"Care, shop",Weekly,No ,YES,minor\n'
        f"lost.test,{login},{tmp_path}/gone,care,,,,\n"
    )

    said = siteops.cli("site", "import", file, expect=3).output

    assert "lost.test (Production): Failed at the folder step" in said and "work: 1. That do not: 1." in said
    [good] = siteops.admin.get("/sites?labels=care,shop")
    rules, shown = (siteops.admin.get(f"/sites/{good['site_id']}/{path}") for path in ("settings", "details"))
    assert (rules["updates_enabled"], rules["updates_core"]) == (True, "minor")
    assert shown["site"]["backup_settings"]["interval"] == "weekly"
    assert not siteops.admin.get(f"/sites/{good['site_id']}/environments")[0]["monitor_enabled"]
    assert len(siteops.admin.get("/sites?labels=care")) == 2
