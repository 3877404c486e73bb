from prometheus_client.parser import text_string_to_metric_families


def scrape(siteops, headers, status=200):
    response = siteops.anonymous.app.get("/metrics", headers=headers, status=status)
    if status == 200:
        families = text_string_to_metric_families(response.text)
        return {(each.name, *sorted(each.labels.values())): each.value for one in families for each in one.samples}
    return None


def test_metrics_open_to_their_token_or_an_administrator(siteops):
    scrape(siteops, {"Authorization": "Bearer "}, 401)
    siteops.configure(metrics_token="for-prometheus")

    for refused in ({}, siteops.user().headers, {"Authorization": "Bearer wrong"}):
        scrape(siteops, refused, 401)
    assert scrape(siteops, {"Authorization": "Bearer for-prometheus"})
    assert scrape(siteops, siteops.admin.headers)


def test_requests_queues_and_outcomes_are_counted(siteops):
    site = siteops.add_site()
    cancelled, _ = (siteops.admin.run("true", site.environment_id, **{"async": True})["token"] for _ in range(2))
    siteops.admin.delete(f"/my-jobs/{cancelled}")
    scrape(siteops, siteops.admin.headers)
    siteops.admin.run("true", site.environment_id, **{"async": True})

    seen = scrape(siteops, siteops.admin.headers)

    assert seen["siteops_requests_total", "200", "POST /run/code"] == 3
    assert seen["siteops_tasks_total", "cancelled", "run-code"] == 1
    assert seen["siteops_queue_depth", "command", "default", "queued"] == 2
    assert seen["siteops_queue_age_seconds", "command", "default"] > 0
    assert seen[("siteops_unsent_mail",)] == 0
    assert cancelled not in str(seen)


def test_a_runaway_client_is_refused_and_others_are_not(siteops):
    siteops.configure(requests_per_minute=3)
    runaway = siteops.user()

    replies = [runaway.request("GET", "/me", expect=None) for _ in range(8)]

    assert replies[0].status_code == 200
    assert next(reply for reply in replies if reply.status_code == 429).headers["Retry-After"]
    assert siteops.admin.get("/me")["username"] == "admin"
