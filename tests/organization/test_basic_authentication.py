import pytest


def test_a_user_signs_in_by_name_or_address_and_spaces_in_the_password_are_ignored(siteops):
    account = siteops.account()
    user = siteops.user("owner", account=account)
    spaced = f"{user.password[:4]} {user.password[4:]}"

    me = siteops.client(username="Owner@Example.test", password=spaced).get("/me")

    assert (me["username"], me["roles"], me["account_ids"]) == ("owner", ["subscriber"], [account])
    assert siteops.admin.get("/me")["roles"] == ["administrator"]


def test_a_password_opens_only_its_own_user(siteops):
    other = siteops.user()

    assert siteops.client(username="admin", password=other.password).get("/me", expect=401)["code"] == "rest_forbidden"


@pytest.mark.parametrize("header", ["", "Basic", "Basic !!!", "Basic /w==", "Basic Og==", "Bearer abc", "Basic é"])
def test_a_malformed_header_is_a_401(siteops, header):
    assert siteops.anonymous.get("/me", headers={"Authorization": header}, expect=401)["code"] == "rest_forbidden"


def test_an_administrators_route_refuses_others(siteops):
    assert siteops.user().post("/accounts", {"name": "Mine"}, expect=403)["code"] == "rest_forbidden"
