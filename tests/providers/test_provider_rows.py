from tests.harness.providers import add_provider, pairs


def test_credentials_are_encrypted_masked_and_kept_when_sent_back_masked(siteops, weather):
    owner = siteops.user()
    row_id = add_provider(owner, "sunny", token=" good-secret ", region="south", blank="")
    [row] = owner.get("/providers")
    assert row["credentials"] == pairs(token="********", region="south")
    assert (row["user_id"], row["supports_import"]) == (owner.user_id, False)

    owner.put(f"/providers/{row_id}", {"provider": row | {"name": "Renamed"}})
    assert owner.get(f"/providers/{row_id}/verify") == {"success": True}
    assert weather.calls[0].headers["Authorization"] == "good-secret"
    assert owner.get("/providers")[0]["name"] == "Renamed"
    assert "good-secret" not in siteops.stored_text()
    assert "a-session-cookie" not in siteops.stored_text()


def test_one_user_cannot_use_see_or_edit_anothers_row(siteops, weather):
    owner, stranger = siteops.user(), siteops.user()
    path = f"/providers/{add_provider(owner, 'sunny', token='good')}"
    assert stranger.get("/providers") == []
    stranger.get(f"{path}/verify", expect=403)
    stranger.post(f"{path}/connect", {"token": "good-too"}, expect=403)
    stranger.put(path, {"provider": {"name": "Mine"}}, expect=403)
    stranger.delete(path, expect=403)
    assert weather.calls == []
    assert [row["name"] for row in siteops.admin.get("/providers")] == ["My sunny"]
    owner.delete(path)
    assert owner.get("/providers") == []


def test_a_shared_row_is_used_by_all_and_edited_by_administrators(siteops, weather):
    user = siteops.user()
    path = f"/providers/{add_provider(siteops.admin, 'sunny', shared=True, token='good')}"
    user.get(f"{path}/verify")
    assert user.get("/providers") == []
    user.put(path, {"provider": {"name": "Mine"}}, expect=403)
    user.post(f"{path}/connect", {"token": "good-too"}, expect=403)
    user.delete(path, expect=403)
    user.post("/providers", {"provider": {"name": "All", "provider": "ssh", "user_id": 0}}, expect=403)


def test_wrong_credentials_and_slugs_are_named(siteops, weather):
    def refusal(slug, **credentials):
        row = {"name": "Mine", "provider": slug, "credentials": pairs(**credentials)}
        return siteops.admin.post("/providers", {"provider": row}, expect=400)["message"]

    assert "credentials.token: Field required" in refusal("sunny")
    assert "takes token, region, and not base_url" in refusal("sunny", token="good", base_url="http://127.0.0.1:1")
    assert all(slug in refusal("cloudy") for slug in ("cloudy is not installed", "ssh", "sunny"))
    assert siteops.admin.get("/providers") == []


def test_a_session_is_remembered_until_the_credentials_change(siteops, weather):
    path = f"/providers/{add_provider(siteops.admin, 'sunny', token='good')}"
    for _ in range(2):
        siteops.admin.get(f"{path}/verify")
    assert len(weather.calls) == 1

    refused = siteops.admin.post(f"{path}/connect", {"token": "a-bad-token"}, expect=502)
    assert refused["message"] == "sunny: The credentials were refused (HTTP 401): [hidden] is wrong"
    siteops.admin.get(f"{path}/verify")
    siteops.admin.post(f"{path}/connect", {"token": "good-too"})
    siteops.admin.get(f"{path}/verify")
    assert [call.headers["Authorization"] for call in weather.calls] == ["good", "a-bad-token", "good-too"]


def test_provider_types_tell_abilities_and_credential_fields(siteops, weather):
    types = {each["slug"]: each for each in siteops.user().get("/provider-types")}
    assert types["ssh"]["abilities"] == []
    assert (types["sunny"]["kinds"], types["sunny"]["abilities"]) == (["weather"], ["verify"])
    assert types["sunny"]["credentials"] == [
        {"name": "token", "description": "The key.", "required": True, "secret": True},
        {"name": "region", "description": "Where.", "required": False, "secret": False},
    ]


def test_ingest_clients_get_every_row_as_text(siteops, weather):
    row_id = add_provider(siteops.admin, "sunny", shared=True, token="good")
    [row] = siteops.ingest("providers-list-raw")["providers"]
    assert (row["provider_id"], row["user_id"]) == (str(row_id), "0")
    assert row["credentials"] == '[{"name":"token","value":"good"}]'
    assert siteops.admin.post("/cli/connect", {})["providers"] == [row]


def test_a_failed_vendor_call_is_counted(siteops, weather):
    row_id = add_provider(siteops.admin, "sunny", token="bad")

    siteops.admin.get(f"/providers/{row_id}/verify", expect=None)

    metrics = siteops.anonymous.app.get("/metrics", headers=siteops.admin.headers).text
    assert 'siteops_vendor_errors_total{error="CredentialsRefused",provider="sunny"} 1.0' in metrics
