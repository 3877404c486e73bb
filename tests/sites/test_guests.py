import json

RUN_AT = {"date": "2099-01-01", "time": "03:00", "timezone": "UTC"}


def test_a_guest_works_on_a_site_and_cannot_end_its_care_or_see_who_has_it(siteops):
    own, other = siteops.account("Guests"), siteops.account("Hidden partner")
    site = siteops.add_site(account=siteops.account("Hidden payer"), shared_with=[own, other])
    guest, here = siteops.user(account=own, level="sites-only"), f"/sites/{site.site_id}"
    script = {"environment_id": site.environment_id, "run_at": RUN_AT}
    operators = siteops.admin.post("/scripts/schedule", script | {"code": "Hidden code"})["script_id"]
    guests = guest.post("/scripts/schedule", script | {"code": "true"})["script_id"]

    guest.delete(here, expect=403)
    guest.post(here, {"details": {"removed": True}}, expect=403)
    guest.post(f"{here}/backup", {"settings": {"active": False}}, expect=403)
    guest.post(f"{here}/production/monitor", {"monitor": 0}, expect=403)
    guest.post(f"/scripts/{operators}", {"code": "true"}, expect=403)
    guest.delete(f"/scripts/{operators}", expect=403)

    seen = [guest.get(here + part) for part in ("", "/details", "/environments", "/invite-preview", "/usage-breakdown")]
    assert "Hidden" not in json.dumps(seen)
    assert [each["script_id"] for each in seen[2][0]["scheduled_scripts"]] == [guests]
    guest.delete(f"/scripts/{guests}")
    assert guest.run("true", site.environment_id, **{"async": True})["status"] == "queued"


def test_the_operator_and_the_owner_hear_that_a_customer_deleted_a_site(siteops):
    site = siteops.add_site()
    owner = siteops.user(account=site.account_id, level="full-billing")

    siteops.user(account=site.account_id, level="sites-only").delete(f"/sites/{site.site_id}")
    siteops.admin.delete(f"/sites/{siteops.add_site().site_id}")

    told = [(mail["To"], mail["Subject"]) for mail in siteops.mail()]
    assert sorted(told) == [
        (to, f"Site deleted: {site.slug}.example.test") for to in (siteops.admin.email, owner.email)
    ]


def test_a_guest_reads_an_audit_and_can_neither_publish_it_nor_take_it_down(siteops):
    site = siteops.add_site(shared_with=[own := siteops.account()])
    guest, member = siteops.user(account=own), siteops.user(account=site.account_id, level="sites-only")
    audit = f"/site-audits/{siteops.admin.post('/site-audits', {'site_id': site.site_id})['site_audit_id']}"

    guest.post(f"{audit}/publish", expect=403)
    url = member.post(f"{audit}/publish")["report_url"]
    guest.delete(f"{audit}/publish", expect=403)

    assert guest.get(audit)["report_url"] == url
