import pytest

MODIFIED = {"core_checksum_details": {"status": "fail", "modified": ["wp-login.php"]}}


def text(mail, kind="plain"):
    return mail.get_body([kind]).get_content()


@pytest.mark.parametrize(
    ("wrong", "right", "subject"),
    [
        (MODIFIED, {"core_checksum_details": {"status": "fail", "extra": ["a.php"]}}, "Modified core files"),
        ({"default_role": "administrator"}, {"default_role": "editor"}, "The default role is administrator"),
        ({"registration": "1", "default_role": "editor"}, {"registration": "0"}, "Open registration"),
    ],
)
def test_an_alert_is_sent_once_and_again_after_its_condition_has_ended(siteops, wrong, right, subject):
    site = siteops.add_site("shop", staging={})
    siteops.sync(site, environment_id=site.staging_id, details=wrong)
    siteops.ingest("update-environment", site.site_id, {"environment_id": site.environment_id, "details": wrong})
    counts = [len(siteops.mail())]

    for details in (wrong, wrong, right, wrong):
        siteops.sync(site, details=details)
        counts.append(len(siteops.mail()))

    assert counts == [0, 1, 1, 1, 2]
    assert {(mail["To"], mail["Subject"]) for mail in siteops.mail()} == {
        ("admin@example.test", f"{subject}: shop.example.test")
    }


def test_a_check_that_could_not_be_made_does_not_arm_the_alert_again(siteops):
    site = siteops.add_site()

    for checksums in ({"status": "unknown"}, "nonsense"):
        siteops.sync(site, details=MODIFIED)
        siteops.sync(site, details={"core_checksum_details": checksums})

    [mail] = siteops.mail()
    assert "- wp-login.php" in text(mail)


def test_findings_reach_the_operator_as_text(siteops):
    siteops.configure(alert_email="operator@example.test")
    malware = [{"filename": f"{number}.php", "matched_text": "<script>x()</script>"} for number in range(150)]

    siteops.ingest("malware-alert", data={"site_name": "Shop\r\nBcc: other@example.test", "findings": malware})
    siteops.ingest(
        "capture-alert", siteops.add_site("blog").site_id, {"findings": [{"page": "/a", "label": "Skimmer"}]}
    )
    siteops.ingest("malware-alert", data={"findings": []}, expect=400)

    first, second = siteops.mail()
    assert (first["To"], first["Bcc"]) == ("operator@example.test", None)
    assert "<script>" not in text(first, "html") and "and 50 more" in text(first)
    assert second["Subject"] == "Injected code found: blog.example.test" and "/a · Skimmer" in text(second)


def test_an_uptime_notice_keeps_its_layout_and_loses_its_scripts(siteops):
    content = "<p>Down: <b>A &amp; B</b></p><p>Since noon</p><script>x()</script>"

    siteops.ingest(
        "monitor-notify", data={"email": "a@example.test, b@example.test", "subject": "Down", "content": content}
    )

    [mail] = siteops.mail()
    assert mail["To"] == "a@example.test, b@example.test"
    assert text(mail).split() == ["Down:", "A", "&", "B", "Since", "noon"]
    assert "<b>" in text(mail, "html") and "script" not in text(mail, "html")


def test_finished_work_is_announced_to_whoever_asked(siteops):
    shop, blog = siteops.add_site("shop", staging={}), siteops.add_site("blog")
    email = "owner@example.test"
    download = {"email": email, "file_count": "1200", "download_url": "https://files.example.test/a.zip"}

    siteops.ingest("production-to-staging", shop.site_id, email="")
    siteops.ingest("production-to-staging", shop.site_id, email=email)
    siteops.ingest("staging-to-production", shop.site_id, email=email)
    siteops.ingest("copy", email=email, site_source_id=shop.site_id, site_destination_id=str(blog.site_id))
    siteops.ingest("backup-download-notify", shop.site_id, download | {"timestamp": "2024-05-01 10:00"})
    siteops.ingest("backup-download-notify", shop.site_id, download | {"download_url": "javascript:x()"}, expect=400)

    assert [mail["Subject"] for mail in siteops.mail()] == [
        "Deployed shop.example.test to staging",
        "Deployed shop.example.test to production",
        "Copied shop.example.test to blog.example.test",
        "Your backup of shop.example.test is ready",
    ]
    assert "Files: 1,200" in text(siteops.mail()[-1]) and download["download_url"] in text(siteops.mail()[-1])
    assert "Backup of: 2024-05-01 10:00" in text(siteops.mail()[-1])
