import io
import json
import zipfile
from datetime import timedelta

from siteops_core.backups.models import ErasedEnvironment
from tests.domains.conftest import add_domain, cloudflare
from tests.harness.backups import Backups, kit_of
from tests.harness.trees import write

__all__ = ["add_domain", "cloudflare"]


def test_an_account_is_exported_then_erased_and_its_backups_purged_after_a_wait(
    siteops, worker, sshd, customer, cloudflare, add_domain, tmp_path
):
    admin, path, invoice = siteops.admin, f"/accounts/{customer.account_id}", customer.renew()
    folder = write(tmp_path / "plain", {"index.html": "Theirs."})
    site, other = siteops.enrol(sshd, folder, account=customer.account_id), siteops.enrol(sshd, folder)
    add_domain("theirs.example", account_id=customer.account_id)
    Backups(siteops, other).take()

    assert "has no backup" in admin.post(f"{path}/export")["results"][0]["error"]
    assert [each["is_complete"] for each in admin.get(f"{path}/exports")] == [False]
    assert admin.post(f"{path}/erase", expect=409)["code"] == "not_exported"
    (backups := Backups(siteops, site)).take()
    admin.delete(f"/sites/{site.site_id}")
    assert "export the account and erase it" in admin.delete(path, expect=409)["message"]
    assert admin.post(f"{path}/export")["ok"]
    link = admin.get(f"{path}/exports")[0]["url"]
    assert admin.post(f"{path}/erase", expect=409)["code"] == "account_has_open_invoices"
    admin.post(f"/invoices/{invoice['order_id']}/cancel")

    assert admin.post(f"{path}/erase") == {"sites": [f"{site.slug}.example.test"], "domains": ["theirs.example"]}

    admin.get(path, expect=404)
    export = zipfile.ZipFile(io.BytesIO(backups.follow(link).body))
    [listed] = json.loads(export.read("contents.json"))["sites"]
    assert zipfile.ZipFile(io.BytesIO(export.read(listed["file"]))).read("index.html") == b"Theirs."
    assert b"theirs.example." in export.read("zones/theirs.example.zone")
    assert [export.read(name)[:4] for name in export.namelist() if name.startswith("invoices/")] == [b"%PDF"]

    def purge(environment_id, expect=200):
        return admin.post("/erased-environments/purge", {"environment_ids": [environment_id]}, expect=expect)

    [remains] = admin.get("/erased-environments")
    assert (remains["environment_id"], remains["backups"]) == (site.environment_id, 1)
    assert purge(site.environment_id, 409)["code"] == "waiting_period"
    history = write(siteops.data_dir / f"quicksaves/{site.environment_id}.git", {"HEAD": ""})
    with siteops.installation.writing() as ctx:
        ctx.db.get_one(ErasedEnvironment, site.environment_id).erased_at -= timedelta(days=31)
    purge(other.environment_id, 404)
    assert purge(site.environment_id)["ok"]
    assert admin.get("/erased-environments") == [] and not history.exists()
    assert [each["environment_id"] for each in kit_of(siteops)] == [other.environment_id]
    assert len(list(siteops.data_dir.glob("backups/repositories/*"))) == 1
    assert (folder / "index.html").exists()
