from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.mail.checks import check_mail
from siteops_core.base.mail.outbox import OutgoingMail, deliver_mail
from tests.harness.processes import free_port
from tests.lab.smtp import SmtpSink


def send(siteops, mail):
    with siteops.installation.writing() as ctx:
        send_mail(ctx, ["owner@example.test"], mail)


def test_markup_and_line_breaks_stay_text(siteops):
    name = "<b>Shop</b>\r\nBcc: other@example.test =?utf-8?q?=0D=0AX:_y?="
    send(
        siteops, Mail(f"About {name}", [name], facts={"Site": name}, button=Button("Open", "https://example.test/?a&b"))
    )

    [mail] = siteops.mail()

    assert (mail["Bcc"], mail["X"]) == (None, None)
    assert mail["Subject"].startswith("About <b>Shop</b> Bcc: other@example.test")
    assert "<b>" not in mail.get_body(["html"]).get_content()
    assert "Open: https://example.test/?a&b" in mail.get_body(["plain"]).get_content()


def test_a_mail_is_not_sent_when_its_transaction_fails(siteops):
    with pytest.raises(ZeroDivisionError), siteops.installation.writing() as ctx:
        send_mail(ctx, ["owner@example.test"], Mail("Never"))
        raise ZeroDivisionError

    assert siteops.mail() == []


def test_a_mail_waits_for_the_server_and_is_sent_once(siteops, smtp):
    siteops.configure(smtp_url=f"smtp://127.0.0.1:{free_port()}")
    send(siteops, Mail("Grüße"))
    deliver_mail(siteops.installation)

    siteops.configure(smtp_url=smtp.url)
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(OutgoingMail).values(due_at=now()))
    deliver_mail(siteops.installation)
    deliver_mail(siteops.installation)

    assert [mail["Subject"] for mail in smtp.messages] == ["Grüße"]


def test_mail_that_was_given_up_is_named_by_the_doctor_and_deleted_after_30_days(siteops, smtp):
    def age_by(days):
        with siteops.installation.writing() as ctx:
            ctx.db.execute(update(OutgoingMail).values(created_at=now() - timedelta(days=days)))

    siteops.configure(smtp_url=f"smtp://127.0.0.1:{free_port()}")
    send(siteops, Mail("Lost"))
    age_by(29)
    deliver_mail(siteops.installation)
    siteops.configure(smtp_url=smtp.url)

    siteops.run_recurring("purge-undelivered-mail")
    assert "1 mails were given up" in check_mail(siteops.installation)
    age_by(31)
    siteops.run_recurring("purge-undelivered-mail")
    assert check_mail(siteops.installation) == "the SMTP server answers."


def failures(siteops):
    return [(each["entity_name"], each["description"]) for each in siteops.activity() if each["entity_type"] == "mail"]


def test_a_password_may_have_any_letters(siteops, lab):
    with closing(SmtpSink({"büro": "Pässwort€"})) as smtp:
        siteops.configure(smtp_url=f"smtp://b%C3%BCro:Pässwort€@{smtp.host}:{smtp.port}")
        send(siteops, Mail("Hello"))
        deliver_mail(siteops.installation)

    assert [mail["Subject"] for mail in smtp.messages] == ["Hello"]


def test_each_recipient_gets_the_mail_once_or_is_named_as_refused(siteops, smtp, clock):
    siteops.configure(smtp_url=smtp.url)
    smtp.refusals = {"gone@example.test": "550 No such user", "full@example.test": "452 Mailbox full"}
    with siteops.installation.writing() as ctx:
        send_mail(ctx, ["ann@example.test", "gone@example.test", "full@example.test"], Mail("Grüße"))
    deliver_mail(siteops.installation)

    smtp.refusals = {}
    clock(hours=2)
    deliver_mail(siteops.installation)

    assert [each.recipients for each in smtp.deliveries] == [["ann@example.test"], ["full@example.test"]]
    assert failures(siteops) == [("Grüße", "A mail was not delivered. gone@example.test: 550 No such user")]


def test_a_message_that_is_refused_for_good_is_not_tried_again(siteops, smtp, clock):
    siteops.configure(smtp_url=smtp.url)
    smtp.refusals = {"DATA": "554 Looks like spam"}
    send(siteops, Mail("Offer"))
    deliver_mail(siteops.installation)

    smtp.refusals = {}
    clock(hours=2)
    deliver_mail(siteops.installation)

    assert smtp.messages == []
    assert "554 Looks like spam" in failures(siteops)[0][1]


def test_an_address_that_the_server_cannot_spell_costs_the_others_nothing(siteops, lab, clock):
    with closing(SmtpSink(enable_SMTPUTF8=False)) as smtp:
        siteops.configure(smtp_url=smtp.url)
        with siteops.installation.writing() as ctx:
            send_mail(ctx, ["ann@example.test", "zoë@example.test"], Mail("Invoice"))
        deliver_mail(siteops.installation)
        clock(minutes=1)
        deliver_mail(siteops.installation)

    assert [each.recipients for each in smtp.deliveries] == [["ann@example.test"]]
    assert "ann@" not in failures(siteops)[0][1]


def test_a_mail_that_is_too_large_for_the_server_is_given_up_at_once(siteops, lab):
    with closing(SmtpSink(data_size_limit=100)) as smtp:
        siteops.configure(smtp_url=smtp.url)
        send(siteops, Mail("Report"))
        deliver_mail(siteops.installation)

    assert "552" in failures(siteops)[0][1]
