import getpass
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from siteops_core.cli import main


def run(*arguments, expect=0, **settings):
    result = CliRunner().invoke(main, map(str, arguments), obj=settings, catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


def test_no_command_but_init_invents_an_installation(tmp_path, database_url):
    here = {"data_dir": tmp_path / "data", "database_url": database_url}
    for command in (["pause"], ["db", "backup", tmp_path / "copy"], ["backups", "recovery-kit"], ["doctor"]):
        assert "no SiteOps installation" in run(*command, expect=1, **here)
    assert "no SiteOps installation" in run("worker", expect=1, data_dir=tmp_path / "data")
    assert "ssh" in run("providers", "list", **here)
    assert list(tmp_path.iterdir()) == []
    assert "no SiteOps installation" in run("pause", expect=1, **here | {"data_dir": tmp_path, "secret_key": "k" * 20})

    assert "application_password" in run("init", **here)
    assert "application_password" not in run("init", **here)
    run("pause", **here)


@pytest.mark.one_database
def test_a_slip_in_the_settings_is_named(siteops, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEOPS_CONFIG", str(file := tmp_path / "own.toml"))
    assert "own.toml cannot be read" in siteops.cli("pause", expect=1).output
    slips = {
        'backup_locaton = "/mnt"': "backup_locaton is not a setting. Did you mean backup_location?",
        '[backups]\nbackup_location = "/mnt"': "[backups] is not read",
        'provider_host_b_apikey = "k"': "Did you mean provider_host_b_api_key?",
        "offline = true\npublic_url = https://x": "line 2",
    }
    for text, said in slips.items():
        file.write_text(text)
        assert said in siteops.cli("pause", expect=1).output

    file.write_text('\ufeffprovider_host_a_api = "k"\r\ndns_provider = "powerdns"\r\n')
    assert siteops.cli("pause").stderr == ""
    monkeypatch.setenv("SITEOPS_SMTP_URI", "smtp://mail.example.test")
    assert "Did you mean SITEOPS_SMTP_URL?" in siteops.cli("pause").stderr
    doctor = siteops.cli("doctor", expect=1).stdout
    for name in ("settings: SITEOPS_SMTP_URI", "mail", "backup location", "advisories"):
        assert f"WARN  {name}" in doctor


@pytest.mark.slow
def test_the_deployed_command_has_the_services_settings(tmp_path):
    deploy = Path(__file__).parents[2] / "deploy"
    script = (deploy / "siteops").read_text()
    for shared in ("SITEOPS_DATA_DIR=/var/lib/siteops", "/etc/siteops.env", "/opt/siteops/bin/siteops"):
        assert all(shared in text for text in (script, *(each.read_text() for each in deploy.glob("*.service"))))
    here = {
        "!= siteops": f"!= {getpass.getuser()}",
        "/var/lib/siteops": f"{tmp_path}/data",
        "/etc/siteops.env": f"{tmp_path}/env",
        "/opt/siteops/bin/siteops": f"{sys.executable} -m siteops_core",
    }
    for real, own in here.items():
        script = script.replace(real, own)
    (tmp_path / "env").write_text("SITEOPS_PUBLIC_URL='https://ops.example.test'\n")

    said = subprocess.run(
        ["sh", "-c", script, "siteops", "init"], env=os.environ, capture_output=True, text=True, check=True
    )

    assert "https://ops.example.test/v1/sites" in said.stdout
    assert (tmp_path / "data" / "siteops.db").is_file()
