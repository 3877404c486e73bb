from datetime import timedelta

import pytest
from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.monitoring.uptime.email_checks import check_periods
from siteops_core.monitoring.uptime.models import EmailCheck

MAILER = """<?php
add_filter('wp_mail_from', fn () => 'shop@example.com');
add_action('phpmailer_init', function ($mailer) { $mailer->isSMTP(); $mailer->Host = '%s'; $mailer->Port = %d; });
"""


def test_a_sites_mail_is_followed_to_the_inbox_and_its_loss_reported_once(siteops, site, wordpress, smtp, missive):
    admin, path = siteops.admin, f"/sites/{site.site_id}/production/email-health-check"
    (folder := wordpress.path / "wp-content/mu-plugins").mkdir(exist_ok=True)
    (folder / "mailer.php").write_text(MAILER % (smtp.host, smtp.port))

    def check():
        return admin.command("email-health-check", site.site_id)

    def status_after(text):
        siteops.client().post("/missive", **missive.receive("Email Health Check", text, key="message"))
        return admin.get(path)["status"]

    def alerts_an_hour_later():
        with siteops.installation.writing() as ctx:
            ctx.db.execute(update(EmailCheck).values(sent_at=now() - timedelta(minutes=61)))
        siteops.run_recurring("missing-email-checks")
        return sum("does not arrive" in each["Subject"] for each in siteops.mail())

    assert admin.command("email-health-check", site.site_id, expect=400)["code"] == "not_configured"
    assert admin.get(path)["status"] == "unknown"
    siteops.configure(email_check_address="team@example.net")
    assert check()["ok"]
    [mail] = smtp.wait_for(1)
    name, token = mail.get_content().split()
    assert (mail["To"], mail["Subject"]) == ("team@example.net", "Email Health Check")
    assert name == f"{site.site_id}-production"
    for wrong in (f"{name} 1", f"{site.site_id + 1}-production {token}", f"{name}; {token}", f"{'9' * 30} {token}", ""):
        assert status_after(wrong) == "pending"
    assert (alerts_an_hour_later(), admin.get(path)["status"]) == (1, "missing")
    assert status_after(f"{name} {token} Sent by our shop") == "received"

    smtp.stop()
    for _ in range(2):
        assert not check()["ok"]
        assert alerts_an_hour_later() == 2
    assert (status_after(f"{name} {token}"), "SMTP" in admin.get(path)["error"]) == ("failed", True)

    (wordpress.path / "wp-config.php").unlink()
    assert (check()["ok"], admin.get(path)["status"]) == (False, "unknown")


@pytest.mark.one_database
def test_checks_are_scheduled_only_when_asked_for(siteops):
    for days, periods in ((0, []), (7, [timedelta(days=7)])):
        siteops.configure(email_check_address="team@example.net", email_check_days=days)
        with siteops.installation.reading() as ctx:
            assert list(check_periods(ctx)) == periods
