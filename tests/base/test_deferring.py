from siteops_core.base.deferring import QUEUE, resend_lost_messages
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.queues import Queues
from tests.harness.clients import eventually


def test_a_lost_message_is_sent_again_once_although_the_queue_is_busy(siteops, clock):
    queue = siteops.installation.part(Queues).get(QUEUE)
    with siteops.installation.writing() as ctx:
        send_mail(ctx, ["owner@example.test"], Mail("Hello"))
    assert ("mail", 0) in queue.waiting()
    while queue.waiting():
        queue.take()
    queue.put("webhook", 1)

    clock(seconds=5)
    resend_lost_messages(siteops.installation)
    resend_lost_messages(siteops.installation)

    assert queue.waiting() == {("webhook", 1), ("mail", 0)}
    assert [bool(queue.take()) for _ in range(3)] == [True, True, False]


def test_work_waits_for_its_lease_and_is_then_done_by_a_worker(siteops):
    def sent():
        return list((siteops.data_dir / "mail").glob("*.eml"))

    queue = siteops.installation.part(Queues).get(QUEUE)
    with Lease(siteops.installation, "mail", 0) as lease:
        assert lease.take_now()
        with siteops.installation.writing() as ctx:
            send_mail(ctx, ["owner@example.test"], Mail("Hello"))
        siteops.start_worker()
        eventually(lambda: not queue.waiting())
        assert not sent()

    assert len(eventually(sent)) == 1
