import json

import click
import pytest

from siteops_core.cli import main
from siteops_core.cli.groups import load_server_commands
from tests.harness.processes import free_port

pytestmark = pytest.mark.one_database


def site_add(siteops, sshd, path, *, name="shop", destination=None, expect=0):
    options = ["--ssh", destination or sshd.destination, "--path", path, "--key", sshd.private_key_file]
    return siteops.cli("site", "add", name, *options, expect=expect).output


def test_site_add_prints_what_it_found_and_the_site_can_be_commanded(siteops, worker, sshd, wordpress):
    wordpress.add_plugin("contact-form", version="2.10", active=True)

    output = site_add(siteops, sshd, wordpress.path, name="https://www.My-Shop.test/")

    [environment] = siteops.admin.get("/sites/myshoptest")["environments"]
    assert "contact-form" in output and wordpress.url in output
    assert environment["host_key_fingerprint"]
    assert siteops.admin.run("php -v", environment["environment_id"])["response"].startswith("PHP ")


def test_site_add_names_the_step_that_failed_and_stores_nothing(siteops, sshd, tmp_path):
    closed_port = f"{sshd.username}@{sshd.host}:{free_port()}"

    assert "the port step" in site_add(siteops, sshd, tmp_path, destination=closed_port, expect=1)
    assert "the folder step" in site_add(siteops, sshd, tmp_path / "missing", expect=1)
    assert "the WordPress step" in site_add(siteops, sshd, tmp_path, expect=1)
    assert "user@host" in site_add(siteops, sshd, tmp_path, destination="nowhere", expect=2)
    assert siteops.admin.get("/sites") == siteops.admin.get("/keys") == siteops.admin.get("/accounts") == []


def test_user_add_gives_working_credentials(siteops):
    site = siteops.add_site()
    options = ["--email", "editor@example.test", "--account", site.account_id, "--level", "sites-only"]

    user = json.loads(siteops.cli("user", "add", "editor", *options, "--json").stdout)

    assert len(siteops.client(username=user["username"], password=user["application_password"]).get("/sites")) == 1
    assert "already has" in siteops.cli("user", "add", "Editor", *options, expect=1).output
    assert "email" in siteops.cli("user", "add", "other", "--email", "nothing", expect=1).output


def test_collector_text_is_stored_whole_or_not_at_all(siteops):
    site = siteops.add_site()
    command = ("ingest", "collector", "--site", site.site_id, "-")
    text = 'plugins:[{"name":"cache","status":"active","version":"1"}]\nthemes:[]\ncore:6.8\n'

    siteops.cli(*command, input=text)
    refusal = siteops.cli(*command, input="plugins:\nthemes:\ncore:7.0\n", expect=1)

    assert "Response not valid" in refusal.output
    assert (siteops.environment(site)["core"], siteops.environment(site)["plugins"][0]["name"]) == ("6.8", "cache")


def test_the_built_in_driver_is_listed_like_any_plugin(siteops):
    listed = json.loads(siteops.cli("providers", "list", "--json").stdout)

    assert {"slug": "ssh", "kinds": ["hosting"], "distribution": "siteops"} in listed


def test_settings_come_from_a_file_and_a_wrong_one_is_named(siteops, tmp_path, monkeypatch):
    (tmp_path / "own.toml").write_text('public_url = "example.test"\n')
    monkeypatch.setenv("SITEOPS_CONFIG", str(tmp_path / "own.toml"))

    assert "SITEOPS_PUBLIC_URL: must be an address" in siteops.cli("tasks", "list", expect=1).output
    monkeypatch.setenv("SITEOPS_PUBLIC_URL", "https://example.test")
    siteops.cli("tasks", "list")


def test_no_command_can_replace_another_of_its_name():
    load_server_commands()
    groups = [main]

    for group in groups:
        groups += [each for each in group.commands.values() if isinstance(each, click.Group)]
        for name, first in list(group.commands.items()):
            with pytest.raises(ValueError, match=f"two commands named {name}"):
                group.command(name)(lambda: None)
            assert group.commands[name] is first
    assert "label" in [each.name for each in groups]
