def slugs(client):
    return [site["site"] for site in client.get("/sites")]


def test_moving_and_sharing_a_site_changes_who_sees_it_at_once(siteops):
    site = siteops.add_site("shop")
    buyer, partner = siteops.account("Buyer"), siteops.account("Partner")
    clients = [siteops.user(account=each) for each in (site.account_id, buyer, partner)]
    path = f"/sites/{site.site_id}/accounts"

    moved = siteops.admin.put(path, {"account_id": buyer, "customer_id": "", "shared_with": [{"account_id": partner}]})
    assert [each["name"] for each in moved["shared_with"]] == ["Buyer", "Partner"]
    assert [slugs(each) for each in clients] == [[], ["shop"], ["shop"]]

    siteops.admin.put(path, {"account_id": site.account_id, "shared_with": [999_999]}, expect=400)
    siteops.admin.put(path, {"account_id": "", "shared_with": []})
    assert [slugs(each) for each in clients] == [[], ["shop"], []]
    log = siteops.activity(f"entity_type=site&entity_id={site.site_id}")
    assert [entry["action"] for entry in log] == ["created", "updated", "shared", "unshared"]
    assert log[-1]["context"] == {"account_id": partner}


def test_many_sites_are_shared_at_once_and_only_once(siteops):
    sites, partner = [siteops.add_site(slug) for slug in ("first", "second")], siteops.account()
    body = {"site_ids": [site.site_id for site in sites], "account_ids": [partner, sites[0].account_id]}

    siteops.admin.post("/site-accounts", body | {"site_ids": [999_999]}, expect=400)

    assert [siteops.admin.post("/site-accounts", body)["added"] for _ in range(2)] == [3, 0]
    assert slugs(siteops.user(account=partner)) == ["first", "second"]


def test_only_the_customers_owner_lets_people_in_from_a_site(siteops):
    payer, customer = siteops.account(), siteops.account("Customer")
    site = siteops.add_site("shop", account=payer, customer_id=customer)
    siteops.add_site("blog", account=customer)
    payers_owner, owner = (siteops.user(account=each, level="full-billing") for each in (payer, customer))
    guest, path = siteops.user(), f"/sites/{site.site_id}"

    hidden, preview = (client.get(f"{path}/invite-preview") for client in (payers_owner, owner))
    payers_owner.post(f"{path}/invite", {"email": guest.email}, expect=403)
    assert owner.post(f"{path}/invite", {"email": "nonsense"}, expect=400)["code"] == "invalid_email"
    owner.post(f"{path}/grant-access", {"user_id": guest.user_id}, expect=404)
    owner.post(f"{path}/invite", {"email": guest.email})

    assert (hidden["has_account_access"], hidden["total_sites"], hidden["sites_list"]) == (False, 0, [])
    assert (preview["account_name"], preview["total_sites"]) == ("Customer", 2)
    assert slugs(guest) == ["blog", "shop"]


def test_an_owner_grants_access_to_a_colleague_and_to_another_account_of_theirs(siteops):
    site, other = siteops.add_site("shop"), siteops.account()
    owner = siteops.user(account=site.account_id, level="full-billing")
    colleague, bystander = siteops.user(account=other), siteops.user(account=other)
    path = f"/sites/{site.site_id}/grant-access"

    assert owner.post(path, {"account_ids": [other]}, expect=403)["code"] == "token_invalid"
    siteops.admin.post(f"/accounts/{other}/invites", {"invite": owner.email})
    owner.post(path, {"user_id": colleague.user_id})
    assert (slugs(colleague), slugs(bystander)) == (["shop"], [])
    owner.post(path, {"account_ids": [other]})

    assert slugs(bystander) == ["shop"]
    bystander.post(path, {"account_ids": [other]}, expect=403)
