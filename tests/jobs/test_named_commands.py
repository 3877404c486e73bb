import json

import pytest

from siteops_core.jobs.commands.bulk_tools import command_for_tool

pytestmark = pytest.mark.one_database


@pytest.fixture
def shop(siteops, worker, sshd, tmp_path):
    for name in ("live", "stage"):
        (tmp_path / name).mkdir()
    return siteops.enrol(sshd, tmp_path / "live", staging=tmp_path / "stage", slug="shop")


def test_run_answers_with_bare_output_and_manage_reaches_both_environments(siteops, shop):
    code = 'basename "$PWD"'

    assert siteops.admin.command("run", shop.site_id, value=code) == "live\n"
    assert siteops.admin.command("run", shop.site_id, value="exit 3", expect=502)["code"] == "cli_error"
    job = siteops.admin.command(
        "manage", shop.site_id, environment="Both", arguments={"value": "command", "input": code}
    )
    assert job["response"].split()[4::5] == ["live", "stage"]
    siteops.admin.command("manage", shop.site_id, arguments={"value": "other", "input": code}, expect=400)


def test_a_failed_command_adds_nothing_to_the_timeline(siteops, shop):
    assert "WordPress was not found" in siteops.admin.command("deactivate", shop.site_id)["results"][0]["error"]
    assert siteops.admin.get(f"/sites/{shop.site_id}/timeline") == []


def test_bulk_tools_are_named_commands_with_their_own_refusals(siteops):
    targets = [siteops.add_site().environment_id]

    def refusal(status, **body):
        return siteops.user().post("/sites/bulk-tools", {"environments": targets, **body}, expect=status)["code"]

    assert refusal(400) == refusal(400, tool="activate", environments=[]) == "missing_data"
    assert refusal(400, tool="run") == "invalid_tool"
    assert refusal(400, tool="launch", params={"domain": "a.test; id"}) == "invalid_domain"
    assert refusal(403, tool="activate") == "invalid_targets"
    with siteops.installation.reading() as ctx:
        assert command_for_tool(ctx, "launch", {"domain": "https://shop.test/"})[1]["value"] == "shop.test"
        assert command_for_tool(ctx, "apply-https", {"www": True})[0].name == "apply-https-with-www"
        assert command_for_tool(ctx, "apply-https", {"www": "false"})[0].name == "apply-https"


def test_siteops_run_prints_each_site_and_fails_if_one_did(siteops, shop, sshd, tmp_path):
    blog = siteops.enrol(sshd, tmp_path / "stage", slug="blog")
    siteops.sync(blog, plugins=[{"name": "forms", "status": "active", "version": "1"}], themes=[])
    code = r'printf "\033[2J%s\n" "${PWD##*/}"; test "${PWD##*/}" = live'

    result = siteops.cli("run", code, "--all", expect=1)
    assert "== shop.example.test (Production) ==\n\ufffd[2Jlive\n" in result.stdout
    assert result.stderr == "1 succeeded, 1 failed: blog.example.test (Production)\n"

    [only] = json.loads(siteops.cli("run", "-", "--plugin", "forms", "--json", input="echo hi").stdout)["results"]
    assert (only["site_id"], only["ok"], only["output"]) == (blog.site_id, True, "hi\n")
    assert "2 succeeded, 0 failed" in siteops.cli("run", "true", "--site", "shop", "--environment", "all").stderr


def test_siteops_run_says_why_it_cannot_start(siteops):
    siteops.add_site("shop")

    assert "--all" in siteops.cli("run", "true", expect=2).output
    assert "no single site blog" in siteops.cli("run", "true", "--site", "blog", expect=1).output
    assert "No worker is running" in siteops.cli("run", "true", "--site", "shop", expect=1).output
    assert siteops.admin.get("/running") == []


def test_labels_show_in_the_listing_and_the_activity_log(siteops):
    site = siteops.add_site("shop")

    for verb, label in [("add", "vip"), ("add", "vip"), ("add", "to move"), ("remove", "vip")]:
        siteops.cli("site", "label", verb, "shop", label)

    assert siteops.admin.get("/sites")[0]["labels"] == ["to move"]
    assert [(each["action"], each["entity_id"]) for each in siteops.activity() if "label" in each["action"]] == [
        (action, site.site_id) for action in ("added_label", "added_label", "removed_label")
    ]


def test_removing_a_site_logs_its_final_backup_unless_that_is_waived(siteops):
    kept, forced = siteops.add_site(), siteops.add_site()

    siteops.admin.command("remove", kept.site_id, background=True)
    siteops.admin.command("remove", forced.site_id, background=True, force=True)

    assert [entry["entity_id"] for entry in siteops.activity("action=final_backup_requested")] == [kept.site_id]
