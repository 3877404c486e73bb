import pytest
from bs4 import BeautifulSoup

from siteops_core.backups.models import Reason
from siteops_core.sites.models import Share
from tests.fakes.routed import failing
from tests.harness.billing import text_of
from tests.harness.history import History

MARCH = {"start_date": "2025-03-01", "end_date": "2025-03-31"}


def page(client, *sites, **fields):
    html = client.post("/report/preview", {"site_ids": [each.site_id for each in sites], **MARCH, **fields})["html"]
    return BeautifulSoup(html, "html.parser")


def words(soup):
    return " ".join(soup.body.get_text(" ").split())


def note(client, sites, text, when="2025-03-09 10:00:00", **fields):
    ids = [each.site_id for each in sites]
    client.post("/process-logs", {"site_ids": ids, "description": text})
    newest = max(each["process_log_id"] for each in client.get(f"/sites/{ids[0]}/timeline"))
    client.post(f"/process-logs/{newest}", {"websites": ids, "created_at_raw": when, **fields})


def test_each_report_has_its_own_sites_numbers(siteops, shop, owner, track):
    blog = siteops.add_site("blog", account=shop.account_id)
    for site, count in ((shop, 2), (blog, 5)):
        history = History(siteops, site.environment_id)
        history.watched("2025-03-02 08:00", minutes_down=count * 36)
        history.update("2025-03-03", f"{site.slug}-plugin", "1.0", f"1.{count}")
        for day in range(1, count + 1):
            history.backup(f"2025-03-0{day}")
        track(site, *((f"2025-03-05 10:00:0{n}", n, f"/{site.slug}-page", None) for n in range(count + 1)))
        note(siteops.admin, [site], f"Mended the {site.slug}")
    note(siteops.admin, [shop, blog], "Moved to a new server")
    of_shop, of_blog, of_both = (words(page(owner, *each)) for each in ([shop], [blog], [shop, blog]))

    assert "3 Visits 95% Uptime 1 Updates 2 Backups" in of_shop and "blog" not in of_shop
    assert "6 Visits 87.5% Uptime 1 Updates 5 Backups" in of_blog and "shop" not in of_blog
    assert all(each in of_shop for each in ("/shop-page 3", "1.0 → 1.2", "1 h 12 min", "Mended the shop", "new server"))
    assert "9 Visits 91.25% Uptime 2 Updates 7 Backups" in of_both
    assert "blog.example.test 6 87.5% 1 5 shop.example.test 3 95% 1 2" in of_both


def test_only_productions_real_work_within_the_period_counts(siteops, shop, owner):
    history, staging = History(siteops, shop.environment_id), History(siteops, shop.staging_id)
    for when in ("2025-02-28 23:59:59", "2025-03-01 00:00:00", "2025-03-31 23:59:59", "2025-04-01 00:00:00"):
        history.backup(when)
        staging.backup(when)
    history.backup("2025-03-05", reason=Reason.UNDO)
    history.update("2025-04-01", "late", "1", "2")
    history.update("2025-03-05", "broken", "1", "2", status="rolled_back")
    history.update("2025-03-05", "stuck", "1", "2", status="failed")
    note(siteops.admin, [shop], "A secret", public=False)
    note(siteops.admin, [shop], "Long ago", when="2025-02-01 00:00:00")
    said = words(page(siteops.admin, shop))

    assert "0 Updates 2 Backups" in said and "Undid 1 update" in said
    assert [
        each for each in ("late", "broken", "stuck", "secret", "Long ago", "Uptime", "Visits") if each in said
    ] == []


def test_changes_run_from_the_first_version_to_the_last_whoever_made_them(siteops, shop, owner):
    siteops.sync(shop, plugins=[{"name": "seo", "title": "SEO Kit", "version": "1.2", "status": "active"}])
    history = History(siteops, shop.environment_id)
    history.quicksave("2025-02-20", forms="3.0", old="1.0", same="1.0")
    history.update("2025-03-02", "seo", "1.0", "1.1")
    history.update("2025-03-09", "seo", "1.1", "1.2")
    history.update("2025-03-10", "wordpress", "6.8", "6.8.1", kind="core")
    history.quicksave("2025-03-20", "6.8.1", forms="3.4", fresh="0.9", same="1.0")
    history.quicksave("2025-04-02", "6.9")

    assert words(page(owner, shop)).partition("Software changes ")[2] == (
        "WordPress Core 6.8 → 6.8.1 Forms Plugin 3.0 → 3.4 Fresh Plugin Added 0.9 Old Plugin Removed "
        "SEO Kit Plugin 1.0 → 1.2 Prepared by SiteOps"
    )


@pytest.mark.one_database
def test_the_chart_has_a_bar_for_every_day_or_month(shop, owner, track):
    track(shop, *((f"2025-03-0{day} 10:00:00", n, "/", None) for n, day in enumerate([2, 4, 4])))

    def bars(**period):
        return [
            (each["title"], each.div["style"].split()[0]) for each in page(owner, shop, **period).select("td[title]")
        ]

    assert len(bars()) == 31
    assert bars()[1:4] == [
        ("Mar 2: 1", "border-top:55px"),
        ("Mar 3: 0", "border-top:1px"),
        ("Mar 4: 2", "border-top:110px"),
    ]
    assert [title for title, _ in bars(start_date="2025-01-15")] == ["Jan 2025: 0", "Feb 2025: 0", "Mar 2025: 3"]


@pytest.mark.one_database
def test_sites_that_share_a_tracker_count_once(siteops, shop, owner, track):
    twin = siteops.add_site("twin", account=shop.account_id)
    for site in (shop, twin):
        track(site, ("2025-03-05 10:00:00", "a", "/", None), code="BOTH")
    assert "1 Visits 0 Updates" in words(page(owner, shop, twin))


@pytest.mark.one_database
def test_traffic_that_cannot_be_read_is_said_so_and_never_shown_as_zero(shop, owner, track, fathom):
    track(shop)
    fathom.faults["GET /aggregations"] = failing(503)
    said = words(page(owner, shop))
    assert "Visits to shop.example.test could not be read" in said and "0 Visits" not in said


@pytest.mark.one_database
def test_what_sites_and_visitors_wrote_stays_text(siteops, shop, owner, track):
    markup = "<script>x</script>"
    History(siteops, shop.environment_id).update("2025-03-03", markup, "<i>", "<u>")
    track(shop, ("2025-03-05 10:00:00", "a", f"/{markup}", markup))
    note(owner, [shop], f"**Bold** {markup}")
    soup = page(owner, shop)
    assert (soup.select("script, i, u"), words(soup).count(markup), soup.strong.text) == ([], 3, "Bold")


def test_what_is_sent_is_what_was_previewed(siteops, shop, owner, track, fathom):
    track(shop, ("2025-03-05 10:00:00", "a", "/", None))
    previewed, calls = page(owner, shop), len(fathom.calls)
    owner.post("/report/send", {"site_ids": [shop.site_id], "recipient": "a@example.test,b@example.test", **MARCH})
    (mail,) = siteops.mail()

    assert mail["Subject"] == "Maintenance report for shop.example.test, Mar 1, 2025 to Mar 31, 2025"
    assert words(BeautifulSoup(mail.get_body(["html"]).get_content(), "html.parser")) == words(previewed)
    assert (mail["To"], len(fathom.calls)) == ("a@example.test, b@example.test", calls)
    assert "Visits: 1" in text_of(mail)
    assert siteops.activity()[-1]["description"].startswith("Sent a report on shop.example.test")


def test_an_account_report_has_each_sites_storage_and_the_latest_entries(siteops, shop, owner, monkeypatch):
    monkeypatch.setattr("siteops_core.billing.reports.report.MOST_ENTRIES", 2)
    siteops.sync(shop, storage=3 * 2**29)
    siteops.sync(siteops.add_site("resold", customer_id=shop.account_id), storage=2**29)
    siteops.sync(foreign := siteops.add_site("foreign"), storage=2**40)
    for number in range(3):
        siteops.admin.post(
            "/process-logs", {"site_ids": [shop.site_id, foreign.site_id], "description": f"Job {number}"}
        )
    which = {"account_id": shop.account_id}
    said = words(BeautifulSoup(siteops.admin.post("/account-report/preview", which)["html"], "html.parser"))

    assert "2.0 GB Storage" in said and "resold.example.test 512 MB 0 0 shop.example.test 1.5 GB" in said
    assert [each in said for each in ("Job 2", "Job 1", "Job 0", "foreign")] == [True, True, False, False]
    recipient = siteops.admin.post("/account-report/default-recipient", which)["email"]
    siteops.admin.post("/account-report/send", which | {"recipient": recipient})
    assert [(each["To"], each["Subject"][:23]) for each in siteops.mail()] == [(owner.email, "Account report for Acme")]


def test_the_default_recipient_is_an_owner_whom_the_caller_may_know(siteops, shop, owner):
    client = siteops.user(account=(customer := siteops.account()), level="full-billing")
    partner = siteops.user(account=(partners := siteops.account()), level="full-billing")
    resold = siteops.add_site(account=shop.account_id, customer_id=customer)
    with siteops.installation.writing() as ctx:
        ctx.db.add(Share(account_id=partners, site_id=resold.site_id))
    found = [
        each.post("/report/default-recipient", {"site_ids": [resold.site_id]}) for each in (owner, client, partner)
    ]
    assert [each["email"] for each in found] == [owner.email, client.email, ""]


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({"site_ids": []}, 400, "missing_sites"),
        ({"site_ids": [999_999]}, 403, "unauthorized_site"),
        ({"recipient": ""}, 400, "missing_recipient"),
        ({"recipient": "a@example.test\nBcc: b@example.test"}, 400, "recipient"),
        ({"start_date": "2025-04-01"}, 400, "start_date"),
        ({"start_date": "1990-01-01"}, 400, "start_date"),
        ({"end_date": "9999-12-31"}, 400, "end_date"),
        ({"end_date": "March"}, 400, "end_date"),
    ],
)
def test_a_bad_request_sends_nothing(siteops, shop, owner, change, status, said):
    body = {"site_ids": [shop.site_id], "recipient": "a@example.test", **MARCH} | change
    assert said in str(owner.post("/report/send", body, expect=status)) and siteops.mail() == []


def test_a_customer_can_send_only_so_many(siteops, shop, owner, monkeypatch):
    monkeypatch.setattr("siteops_core.billing.reports.mailing.SENDS_AN_HOUR", 1)
    body = {"site_ids": [shop.site_id], "recipient": "a@example.test"}
    for client, status in ((owner, 200), (owner, 429), (siteops.admin, 200), (siteops.admin, 200)):
        client.post("/report/send", body, expect=status)


def test_storage_that_was_never_measured_is_left_out_and_days_follow_the_locale(siteops):
    siteops.configure(locale="en_GB")
    site = siteops.add_site()

    def page():
        days = {"start_date": "2024-02-01", "end_date": "2024-02-29"}
        return siteops.admin.post("/account-report/preview", {"account_id": site.account_id, **days})["html"]

    assert "Storage" not in page() and "1 Feb 2024 to 29 Feb 2024" in page()
    siteops.ingest("usage-update", site.site_id, {"storage": 5 * 2**20}, environment="production")
    siteops.add_site(account=site.account_id)
    assert "At least 5 MB" in page()
