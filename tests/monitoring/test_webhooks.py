import json
import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
from sqlalchemy import delete, update
from standardwebhooks import Webhook, WebhookVerificationError

from siteops_core.base.clock import now
from siteops_core.monitoring.webhooks import delivering
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.delivering import deliver_webhooks
from siteops_core.monitoring.webhooks.emitting import emit
from siteops_core.monitoring.webhooks.models import Delivery
from siteops_core.organization.accounts.models import Membership
from tests.fakes.server import Answer, FakeServer
from tests.harness.clients import eventually


@pytest.fixture
def receiver(siteops, monkeypatch):
    monkeypatch.setattr(delivering, "SECONDS_AFTER_FAILURE", 0)
    siteops.configure(allow_private_hosts=["127.0.0.1", "localhost"])
    with FakeServer(Answer(204)) as server:
        yield server


def subscribe(client, url, *events):
    made = client.post("/webhooks", {"url": url, "events": events or ["*"]})
    return f"/webhooks/{made['webhook_id']}", made["secret"]


def deliver_until(siteops, condition):
    return eventually(lambda: deliver_webhooks(siteops.installation) or condition())


def statuses(client, hook):
    return [each["status"] for each in client.get(f"{hook}/deliveries")]


def events(client, hook):
    return [each["event"] for each in client.get(f"{hook}/deliveries")][::-1]


def attempts(client, hook):
    return client.get(f"{hook}/deliveries")[0]["attempts"]


def test_a_worker_delivers_what_the_standardwebhooks_library_verifies(siteops, receiver, worker):
    hook, secret = subscribe(siteops.admin, f"{receiver.url}/private-path", "activity.site.*")
    site = siteops.add_site("shop", name="café.example.test")

    [call] = eventually(lambda: receiver.calls)

    payload = Webhook(secret).verify(call.body, dict(call.headers))
    assert (payload["type"], payload["data"]["entity_id"]) == ("activity.site.created", site.site_id)
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(call.body.replace(b"created", b"deleted"), dict(call.headers))
    assert secret not in siteops.stored_text() + str(siteops.admin.get(hook))
    assert "private-path" not in siteops.stored_text()

    new_secret = siteops.admin.post(f"{hook}/rotate-secret")["secret"]
    siteops.admin.post(f"{hook}/test")
    test = eventually(lambda: receiver.calls[1:])[0]
    assert new_secret != secret
    assert {Webhook(each).verify(test.body, dict(test.headers))["type"] for each in (secret, new_secret)} == {
        "webhook.test"
    }


def test_nothing_is_lost_while_the_receiver_is_down(siteops, receiver, monkeypatch):
    monkeypatch.setattr("siteops_core.base.deferring.PAUSES", (0.01,))
    receiver.answers = [Answer(503, b"Back soon")]
    hook, _ = subscribe(siteops.admin, receiver.url, "activity.site.created")
    sites = [siteops.add_site() for _ in range(5)]
    deliver_until(siteops, lambda: all(len(each["attempts"]) > 1 for each in siteops.admin.get(f"{hook}/deliveries")))
    assert statuses(siteops.admin, hook) == ["pending"] * 5

    receiver.answers = [Answer(200)]
    deliver_until(siteops, lambda: statuses(siteops.admin, hook) == ["delivered"] * 5)

    received = {call.headers["webhook-id"]: json.loads(call.body)["data"]["entity_id"] for call in receiver.calls}
    assert sorted(received.values()) == [site.site_id for site in sites]
    log = attempts(siteops.admin, hook)
    assert (log[0]["status_code"], log[0]["response"], log[-1]["error"]) == (503, "Back soon", None)


def test_tries_come_ever_more_slowly_and_respect_retry_after(siteops, receiver):
    def next_pause():
        with siteops.installation.writing() as ctx:
            ctx.db.execute(update(Delivery).values(due_at=(began := now())))
        tried = len(attempts(siteops.admin, hook))
        deliver_until(siteops, lambda: len(attempts(siteops.admin, hook)) > tried)
        with siteops.installation.reading() as ctx:
            return (ctx.db.get_one(Delivery, delivery_id).due_at - began).total_seconds()

    receiver.answers = [Answer(500), Answer(302, headers={"Location": "/"}), Answer(429, headers={"Retry-After": 900})]
    hook, _ = subscribe(siteops.admin, receiver.url, "job.*")
    delivery_id = siteops.admin.post(f"{hook}/test")["delivery_id"]

    assert [next_pause() >= least for least in (5, 30, 900)] == [True] * 3
    assert len(receiver.calls) == 3


def test_what_was_given_up_is_mailed_once_and_can_be_sent_again(siteops, receiver):
    siteops.configure(webhook_retry_hours=0)
    receiver.answers = [Answer(500)]
    hook, _ = subscribe(siteops.admin, receiver.url, "job.*")
    first, _ = (siteops.admin.post(f"{hook}/test") for _ in range(2))
    deliver_until(siteops, lambda: statuses(siteops.admin, hook) == ["failed"] * 2)
    assert [mail["Subject"].endswith("to 127.0.0.1 is failing") for mail in siteops.mail()] == [True]

    receiver.answers = [Answer(200)]
    assert siteops.admin.post(f"{hook}/redeliver") == {"queued": 2}
    deliver_until(siteops, lambda: statuses(siteops.admin, hook) == ["delivered"] * 2)

    receiver.answers = [Answer(410)]
    siteops.admin.post(f"{hook}/deliveries/{first['delivery_id']}/redeliver")
    deliver_until(siteops, lambda: not siteops.admin.get(hook)["enabled"])
    assert receiver.calls[-1].headers["webhook-id"] == first["message_id"]

    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Delivery).values(queued_at=now() - timedelta(days=31)))
    siteops.run_recurring("prune-webhook-deliveries")
    assert statuses(siteops.admin, hook) == ["pending"]


def test_subscribers_hear_only_of_what_they_may_see_at_delivery(siteops, receiver):
    site, foreign = siteops.add_site(), siteops.add_site()
    member, leaver = (siteops.user(account=site.account_id) for _ in range(2))
    outsiders = [siteops.user(), siteops.user(account=site.account_id, level="domains-only")]
    users = [member, leaver, *outsiders, siteops.admin]
    hooks = {
        each: subscribe(each, f"{receiver.url}/{each.username}", "activity.site.*", "rollout.*")[0] for each in users
    }
    for each in (site, foreign):
        siteops.admin.post(f"/sites/{each.site_id}/production/monitor", {"monitor": 0})
    with siteops.installation.writing() as ctx:
        emit(ctx, "rollout.own", {}, Audience(site_ids=[site.site_id]))
        emit(ctx, "rollout.mixed", {}, Audience(site_ids=[site.site_id, foreign.site_id]))
        emit(ctx, "rollout.personal", {}, Audience(member.user_id, administrators=False))
        emit(ctx, "rollout.fleet", {}, Audience())
        ctx.db.execute(delete(Membership).where(Membership.user_id == leaver.user_id))

    deliver_until(siteops, lambda: not any("pending" in statuses(*each) for each in hooks.items()))

    switched = "activity.site.monitor_off"
    assert events(member, hooks[member]) == [switched, "rollout.own", "rollout.personal"]
    assert events(siteops.admin, hooks[siteops.admin])[1:] == [
        switched,
        "rollout.own",
        "rollout.mixed",
        "rollout.fleet",
    ]
    assert [events(each, hooks[each]) for each in outsiders] == [[], []]
    assert statuses(leaver, hooks[leaver]) == ["withheld"] * 2
    withheld = leaver.get(f"{hooks[leaver]}/deliveries")[0]
    assert leaver.get(f"{hooks[leaver]}/deliveries/{withheld['delivery_id']}")["payload"] is None
    assert {call.path for call in receiver.calls} == {f"/{member.username}", "/admin"}


def test_the_end_of_a_job_is_told_once_to_whoever_started_it(siteops, receiver):
    site = siteops.add_site(staging={"address": "localhost"})
    member = siteops.user(account=site.account_id)
    own, admins = (subscribe(each, receiver.url, "job.*")[0] for each in (member, siteops.admin))
    member.delete(f"/my-jobs/{member.run('true', site.environment_id, site.staging_id, **{'async': True})['token']}")
    siteops.start_worker()
    job = member.run("true", site.environment_id)

    assert (events(member, own), events(siteops.admin, admins)) == (["job.cancelled", "job.failed"], [])
    data = member.get(f"{own}/deliveries/{member.get(f'{own}/deliveries')[0]['delivery_id']}")["payload"]["data"]
    assert (data["token"], data["failures"][0]["environment_id"]) == (job["token"], site.environment_id)


def test_a_receiver_that_hangs_delays_no_other(siteops, receiver):
    class Hanging(FakeServer):
        def answer(self, call):
            released.wait(60)
            return Answer(200)

    released = threading.Event()
    with Hanging() as stuck, ExitStack() as cleanup:
        cleanup.callback(released.set)
        slow, quick = (subscribe(siteops.admin, each.url, "activity.site.*")[0] for each in (stuck, receiver))
        for _ in range(3):
            siteops.add_site()

        siteops.start_worker()
        eventually(lambda: statuses(siteops.admin, quick) == ["delivered"] * 3)

        assert statuses(siteops.admin, slow) == ["pending"] * 3


def test_the_address_rule_holds_at_subscription_and_at_delivery(siteops, receiver):
    siteops.configure(allow_private_hosts=[])
    assert "not a public address" in siteops.admin.post("/webhooks", {"url": receiver.url}, expect=400)["message"]
    hook, _ = subscribe(siteops.admin, f"http://localhost:{receiver.port}", "job.*")
    siteops.admin.post(f"{hook}/test")

    [attempt] = deliver_until(siteops, lambda: attempts(siteops.admin, hook))

    assert "localhost is not a public address" in attempt["error"]
    assert receiver.calls == []


@pytest.mark.parametrize(
    "change", [{"url": "ftp://localhost"}, {"url": "http://a:b@localhost"}, {"url": "http://["}, {"events": ["jobs"]}]
)
def test_a_bad_change_is_refused_by_name(siteops, receiver, change):
    hook, _ = subscribe(siteops.admin, receiver.url)

    assert siteops.admin.put(hook, change, expect=400)["message"].startswith(*change)
    assert siteops.admin.delete(hook) == {"success": True}
    assert siteops.admin.get("/webhooks") == []
