import subprocess

import pytest

from siteops_core.organization.configuration.key_formats import generate_key


def keygen(tmp_path, kind, *options, passphrase=""):
    path = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path, *options], check=True)
    return path


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("kind", "form"), [("ed25519", "RFC4716"), ("rsa", "RFC4716"), ("rsa", "PEM"), ("ecdsa", "PEM"), ("ecdsa", "PKCS8")]
)
def test_each_kind_of_key_logs_in(siteops, worker, new_sshd, tmp_path, kind, form):
    path, sshd = keygen(tmp_path, kind, "-m", form), new_sshd()
    sshd.authorize(path.with_suffix(".pub").read_text())

    key = siteops.admin.post("/keys", {"title": kind, "key": path.read_text().replace("\n", "\r\n")})
    site = siteops.add_site(production={"address": sshd.host, "port": sshd.port, "username": sshd.username})

    assert key["fingerprint"] in subprocess.check_output(["ssh-keygen", "-lf", path], text=True)
    assert siteops.admin.run("echo in", site.environment_id)["response"] == "in\n"


@pytest.mark.one_database
def test_a_protected_key_needs_its_passphrase(siteops, sshd, tmp_path):
    key = {"title": "Locked", "key": keygen(tmp_path, "ed25519", passphrase="open up").read_text()}

    assert "passphrase" in siteops.admin.post("/keys", key, expect=400)["message"]
    assert "passphrase" in siteops.admin.post("/keys", key | {"passphrase": "wrong"}, expect=400)["message"]
    assert siteops.admin.post("/keys", key | {"passphrase": "open up"})["main"] == 1


def test_what_is_not_a_private_key_is_refused(siteops):
    pair = generate_key()

    for text in ("", pair.public, pair.private[:200]):
        assert siteops.admin.post("/keys", {"title": "Bad", "key": text}, expect=400)["message"].startswith("key: ")


def test_there_is_always_one_main_key_and_no_private_key_comes_back(siteops):
    pairs = {title: generate_key() for title in "abc"}
    a, b, c = (siteops.admin.post("/keys", {"title": title, "key": pair.private}) for title, pair in pairs.items())

    def main_titles():
        return [key["title"] for key in siteops.admin.get("/keys") if key["main"]]

    assert main_titles() == ["a"]
    siteops.admin.put(f"/keys/{c['key_id']}/primary")
    assert main_titles() == ["c"]
    assert siteops.admin.put(f"/keys/{a['key_id']}", {"title": "z"})["fingerprint"] == a["fingerprint"]
    assert siteops.admin.put(f"/keys/{b['key_id']}", {"key": pairs["c"].private})["fingerprint"] == c["fingerprint"]
    assert siteops.admin.delete(f"/keys/{c['key_id']}") == {"deleted": True}
    assert main_titles() == ["z"]
    assert "PRIVATE" not in str(siteops.admin.get("/keys")) + siteops.stored_text()


@pytest.mark.one_database
def test_a_generated_key_logs_in_once_it_is_installed(siteops, worker, new_sshd):
    sshd = new_sshd()
    site = siteops.add_site(production={"address": sshd.host, "port": sshd.port, "username": sshd.username})

    sshd.authorize(siteops.cli("keys", "generate").stdout)

    assert siteops.admin.run("true", site.environment_id)["ok"]
