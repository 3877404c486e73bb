def test_a_member_sees_only_their_accounts_and_what_their_level_covers(siteops):
    bakery, _ = siteops.account("Bakery"), siteops.account("Clinic")
    siteops.add_site(account=bakery)
    owner = siteops.user(account=bakery, level="full-billing")
    registrar = siteops.user(account=bakery, level="domains-only")

    [seen] = owner.get("/accounts")

    assert (seen["name"], seen["billing_user_id"]) == ("Bakery", owner.user_id)
    assert seen["metrics"] == {"sites": 1, "users": 2, "domains": 0, "outstanding_invoices": 0}
    assert registrar.get("/accounts")[0]["metrics"]["sites"] == 0
    assert siteops.user().get("/accounts") == []
    assert [account["name"] for account in siteops.admin.get("/accounts")] == ["Bakery", "Clinic"]


def test_an_account_has_one_owner(siteops):
    account = siteops.account()
    siteops.user(account=account, level="full-billing")
    second = siteops.user(account=account, level="full-billing")

    assert siteops.admin.get("/accounts")[0]["billing_user_id"] == second.user_id
