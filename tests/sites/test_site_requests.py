def test_a_request_is_mailed_prepared_and_dismissed(siteops):
    member = siteops.user(account=(account := siteops.account("Bakery")))
    [request] = member.post("/site-requests", {"request": {"name": "Shop", "account_id": account, "notes": "Soon"}})
    assert (request["step"], request["user_id"]) == (1, member.user_id)
    [mail] = siteops.mail()
    assert (mail["To"], mail["Subject"]) == (siteops.admin.email, "New site request: Shop")

    def move(way, expect=200):
        return siteops.admin.post(f"/site-requests/{way}", {"request": request}, expect=expect)

    move("back", expect=409)
    assert [move("continue")[0]["step"] for _ in range(3)] == [2, 3, 4]
    move("continue", expect=409)
    assert "ready_at" in move("back")[0]
    [back] = move("back")
    assert ("processing_at" in back, "ready_at" in back) == (True, False)

    siteops.admin.put("/site-requests/update", {"request": request | {"url": "https://shop.example"}})
    [seen] = member.get("/requested-sites")
    [saved] = member.put("/site-requests/update", {"request": seen | {"notes": "", "step": 4}})
    assert (saved["url"], saved["notes"], saved["step"]) == ("https://shop.example", "", 2)
    assert member.post("/site-requests/delete", {"request": request}) == []


def test_a_user_reaches_only_their_own_requests_and_moves_none(siteops):
    member, stranger = siteops.user(account=(account := siteops.account())), siteops.user()
    new = {"request": {"name": "Shop", "account_id": account, "created_at": 1700000000}}
    stranger.post("/site-requests", new, expect=403)
    member.post("/site-requests", new)
    first, second = member.post("/site-requests", new)
    assert (first["created_at"], second["created_at"]) == (1700000000, 1700000001)

    assert stranger.get("/site-requests") == []
    stranger.post("/site-requests/delete", {"request": first}, expect=404)
    member.post("/site-requests/continue", {"request": first}, expect=403)
    member.put("/site-requests/update", {"request": first | {"url": "https://mine.example"}}, expect=403)
    assert siteops.admin.get("/site-requests") == [first, second]
