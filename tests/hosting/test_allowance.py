def test_an_order_beyond_the_plan_becomes_a_request_and_the_operator_hears_of_each(siteops, kinsta, hosted, drive):
    member = siteops.user(account=hosted.account_id, level="sites-only")

    def order(name):
        site = {"name": name, "account_id": hosted.account_id, "datacenter": "us-east1"}
        return member.post("/providers/host_a/new-site", {"site": site}).get("requested", False)

    siteops.admin.put(f"/accounts/{hosted.account_id}/plan", {"plan": {"name": ""}})
    assert order("no-plan")
    siteops.admin.put(f"/accounts/{hosted.account_id}/plan", {"plan": {"name": "Two", "limits": {"sites": 2}}})
    assert not order("second")
    assert order("while-under-way")
    member.delete(f"/sites/{drive(member)['action']['site_id']}")
    assert order("after-deleting")

    assert [each["name"] for each in siteops.admin.get("/site-requests")] == [
        "no-plan",
        "while-under-way",
        "after-deleting",
    ]
    assert len(siteops.admin.get(f"/providers/{hosted.provider_id}/remote-sites")) == 2
    subjects = {mail["Subject"] for mail in siteops.mail() if mail["To"] == siteops.admin.email}
    assert {"New site request: no-plan", "New site on your hosting: second"} <= subjects
