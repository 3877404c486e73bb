from concurrent.futures import ThreadPoolExecutor

KEY = {"Idempotency-Key": '"8e03978e-40d5-43e8-bc93-6894a57f9324"'}


def test_the_same_key_gives_the_first_reply_and_acts_once_even_together(siteops):
    site = siteops.add_site()
    run = {"code": "true", "environments": [site.environment_id], "async": True}

    for path, body in (("/accounts", {"name": "Once"}), ("/run/code", run)):
        with ThreadPoolExecutor(4) as pool:
            key = {"Idempotency-Key": path}
            calls = [pool.submit(siteops.admin.request, "POST", path, body, headers=key) for _ in range(4)]
        replies = [each.result() for each in calls]

        assert len({each.body for each in replies}) == 1
        assert sum("Idempotent-Replayed" in each.headers for each in replies) == 3
    assert [each["name"] for each in siteops.admin.get("/accounts")].count("Once") == 1
    assert len(siteops.admin.get("/running")) == 1


def test_a_key_belongs_to_one_request_of_one_caller_for_a_day(siteops, clock):
    first = siteops.admin.post("/me/application-passwords", {"name": "A"}, headers=KEY)

    other_body = siteops.admin.post("/me/application-passwords", {"name": "B"}, headers=KEY, expect=422)
    assert other_body["code"] == "idempotency_key_reused"
    siteops.admin.limited(scopes=["sites"]).post("/me/application-passwords", {"name": "A"}, headers=KEY, expect=422)
    assert siteops.user().post("/me/application-passwords", {"name": "A"}, headers=KEY) != first
    assert first["password"] not in siteops.stored_text()

    clock(hours=25)
    siteops.run_recurring("idempotency-keys")
    siteops.admin.post("/me/application-passwords", {"name": "B"}, headers=KEY)


def test_a_refusal_leaves_the_key_free_and_a_failure_after_an_effect_does_not(siteops):
    siteops.configure(wait_seconds=0.001)
    run = {"code": "true", "environments": [siteops.add_site().environment_id]}
    siteops.admin.post("/run/code", run | {"code": ""}, headers=KEY, expect=400)

    first, second = (siteops.admin.post("/run/code", run, headers=KEY, expect=504) for _ in range(2))

    assert first["token"] == second["token"]
    assert len(siteops.admin.get("/running")) == 1
    siteops.admin.post("/run/code", run, headers={"Idempotency-Key": "x" * 256}, expect=400)
