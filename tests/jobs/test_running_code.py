import pytest


@pytest.fixture
def shop(siteops, worker, sshd, tmp_path):
    for name in ("live", "stage"):
        (tmp_path / name).mkdir()
    variables = [{"key": "GREETING", "value": "it's $(me) \\n"}]
    return siteops.enrol(sshd, tmp_path / "live", staging=tmp_path / "stage", environment_vars=variables)


def test_code_runs_in_the_home_folder_with_the_sites_variables(siteops, shop, tmp_path):
    job = siteops.admin.run(r"""pwd; printf '%s|%s' "$GREETING" 'a\b' """, shop.environment_id)

    assert (job["status"], job["ok"]) == ("completed", True)
    assert job["response"] == f"{tmp_path / 'live'}\nit's $(me) \\n|a\\b"
    assert job["results"] == [
        {"site_id": shop.site_id, "environment_id": shop.environment_id, "ok": True, "exit_code": 0, "error": None}
    ]


def test_target_forms_mix_and_each_environment_runs_once(siteops, shop):
    targets = [
        {"site_id": shop.site_id, "environment": "sTaGiNg"},
        str(shop.environment_id),
        {"enviroment_id": shop.environment_id},
        {"environment_id": shop.staging_id},
    ]

    job = siteops.admin.run('basename "$PWD"; test "${PWD##*/}" = live', *targets)

    name = f"{shop.slug}.example.test"
    assert job["response"] == (
        f"== {name} (Staging) ==\nstage\nThe command ended with exit code 1.\n\n== {name} (Production) ==\nlive\n"
    )
    assert (job["ok"], [each["exit_code"] for each in job["results"]]) == (False, [1, 0])


def test_foreign_targets_are_skipped_and_none_left_is_a_403(siteops, shop):
    foreign = siteops.add_site().environment_id
    member = siteops.user(account=shop.account_id, level="sites-only")

    assert [each["environment_id"] for each in member.run("true", foreign, shop.staging_id)["results"]] == [
        shop.staging_id
    ]
    for client in (member, siteops.user()):
        assert (
            client.post("/run/code", {"code": "true", "environments": [foreign]}, expect=403)["code"]
            == "invalid_targets"
        )
    siteops.user().command("sync-data", shop.site_id, expect=403)


def test_each_refusal_has_its_code(siteops):
    site = siteops.add_site()

    assert siteops.admin.post("/run/code", {"code": " ", "environments": [1]}, expect=400)["code"] == "missing_code"
    assert siteops.admin.post("/run/code", {"code": "true"}, expect=400)["code"] == "missing_environments"
    assert siteops.admin.command("dance", site.site_id, expect=400)["message"] == "Unknown command"
    assert siteops.admin.command("sync-data", [site.site_id], environment="Staging", expect=404)["code"] == "not_found"


def test_bytes_that_are_not_text_spoil_nothing(siteops, shop):
    job = siteops.admin.run(r"printf 'a\377\000b\303'; sleep 0.2; printf '\251'", shop.environment_id)

    assert job["response"] == "a\ufffd\0bé"


@pytest.mark.one_database
def test_endless_output_is_cut_and_the_command_ended(siteops, shop):
    job = siteops.admin.run("yes", shop.environment_id)

    assert job["response"].endswith("y\n\n[Output cut at 2,000,000 characters.]\n")
    assert "ended after printing 64 MB" in job["results"][0]["error"]


@pytest.mark.one_database
def test_the_step_that_failed_is_named(siteops, shop, sshd):
    path = f"/sites/{shop.site_id}/environments/{shop.environment_id}"

    for change, step in [({"home_directory": "/no/such"}, "folder"), ({"username": "nobody-here"}, "login")]:
        siteops.admin.put(path, change)
        [result] = siteops.admin.run("true", shop.environment_id)["results"]
        assert (result["ok"], result["exit_code"]) == (False, None)
        assert f"the {step} step" in result["error"]
