from html.parser import HTMLParser
from urllib.parse import urlsplit

import pytest

from tests.security.conftest import component, subjects, text_of

MARKUP = '"><script>alert(1)</script>'
EVENT = {"timestamp": MARKUP, "type": MARKUP, "description": MARKUP}
BLOCKS = [
    *(
        {"type": kind, "label": MARKUP, "content": MARKUP, "variant": MARKUP}
        for kind in ("prose", "code", "callout", "file-tree", "evidence")
    ),
    {"type": "table", "headers": [MARKUP], "rows": [[MARKUP, 7]]},
    {"type": "diff", "lines": [{"type": "add", "text": MARKUP}, {"type": MARKUP, "text": "same"}]},
    {"type": "stats", "items": [{"label": MARKUP, "value": 3, "class": MARKUP}]},
    {"type": "check-list", "items": [MARKUP, {"icon": "fail", "label": "Failed"}]},
    {"type": "ioc-list", "items": [MARKUP, {"label": "Host", "value": "bad.example"}]},
    {"type": "timeline", "events": [EVENT]},
    {"type": "bar-chart", "bars": [{"label": MARKUP, "value": 0}, {"label": "Hits", "value": 1200}]},
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= set(attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def shop(site_with):
    return site_with("shop", component("forms", "1.0"), core="6.8", details={"php_version": "8.2"})


@pytest.fixture
def customer(siteops, shop):
    return siteops.user(account=shop.account_id, level="sites-only")


def begin(siteops, site, **fields):
    return f"/site-audits/{siteops.admin.post('/site-audits', {'site_id': site.site_id, **fields})['site_audit_id']}"


def add_finding(siteops, audit, title="A flaw", **fields):
    added = siteops.admin.post(f"{audit}/findings", {"title": title, **fields})
    return f"{audit}/findings/{added['site_audit_finding_id']}"


def visit(siteops, url, status=200):
    return siteops.anonymous.app.get(urlsplit(url).path, status=status)


def test_an_audit_goes_from_a_request_to_a_published_report(siteops, shop, customer):
    admin, asked = siteops.admin, {"site_id": shop.site_id, "environment": "production", "notes": "It redirects."}
    audit = f"/site-audits/{customer.post('/site-audits/request', asked)['site_audit_id']}"
    assert subjects(siteops) == ["Audit request: shop.example.test"] and "It redirects." in text_of(siteops.mail()[0])
    begun = admin.put(audit, {"status": "in_progress", "scan_checks": [{"icon": "fail", "label": "Core"}]})
    assert [begun[name] for name in ("wp_version", "php_version", "plugins_count", "completed_at")] == [
        "6.8",
        "8.2",
        1,
        None,
    ]
    minor, grave = (
        add_finding(siteops, audit, "Old theme"),
        add_finding(siteops, audit, "Backdoor", severity="critical"),
    )
    done = admin.put(audit, {"status": "compromised", "summary": "It was broken into."})
    assert done["completed_at"] and (done["notes"], done["scan_checks"]) == ("It redirects.", begun["scan_checks"])
    assert ([each["title"] for each in done["findings"]], done["issues_count"]) == (["Backdoor", "Old theme"], 2)

    url = customer.post(f"{audit}/publish")["report_url"]

    assert admin.put(grave, {"status": "resolved", "resolution": "Removed it."})["resolved_at"]
    [listed] = customer.get("/site-audits")
    assert [listed] == customer.get(f"/sites/{shop.site_id}/site-audits")
    assert (listed["status"], listed["report_url"], listed["site_name"]) == ("compromised", url, "shop.example.test")
    assert listed["finding_counts"] == {
        "critical": 1,
        "high": 0,
        "medium": 0,
        "low": 1,
        "open": 1,
        "resolved": 1,
        "total": 2,
    }
    admin.put(minor, {"status": "resolved"})
    assert customer.get(audit)["status"] == "remediated"
    frozen = visit(siteops, url).text
    assert "Backdoor" in frozen and "Removed it." not in frozen and "redirects" not in frozen
    assert "Removed it." in customer.request("GET", f"{audit}/html").text
    assert customer.post(f"{audit}/publish")["report_url"] == url and "Removed it." in visit(siteops, url).text
    assert customer.delete(f"{audit}/publish") == {"unpublished": True}
    visit(siteops, url, 404), customer.delete(f"{audit}/publish", expect=404)
    again = customer.post(f"{audit}/publish")["report_url"]
    assert again != url
    assert admin.delete(audit)["findings_deleted"] == 2
    visit(siteops, again, 404), admin.get(audit, expect=404)


def test_a_request_is_checked_and_can_be_cancelled_until_the_work_begins(siteops, shop, customer):
    asked = {"site_id": shop.site_id, "environment_id": shop.environment_id}
    audit = f"/site-audits/{customer.post('/site-audits/request', asked)['site_audit_id']}"
    for change, code in (
        ({"environment_id": None}, "missing_params"),
        ({"report_type": "poem"}, "invalid_report_type"),
        ({"environment_id": siteops.add_site().environment_id}, "invalid_environment"),
        ({}, "already_requested"),
    ):
        assert customer.post("/site-audits/request", asked | change, expect=400)["code"] == code
    siteops.user(account=shop.account_id).post(f"{audit}/cancel", expect=403)

    assert customer.post(f"{audit}/cancel")["cancelled"]

    assert (customer.get("/site-audits"), subjects(siteops)[1:]) == ([], ["Audit request cancelled: shop.example.test"])
    assert [each["action"] for each in siteops.activity(f"user_id={customer.user_id}")] == [
        "requested_audit",
        "cancelled_audit",
    ]
    audit = f"/site-audits/{customer.post('/site-audits/request', asked)['site_audit_id']}"
    add_finding(siteops, audit, status="resolved")
    assert customer.post(f"{audit}/cancel", expect=400)["code"] == "not_cancellable"


def test_a_finding_belongs_to_its_audit_and_reopens_it(siteops, shop):
    admin, audit, other = siteops.admin, begin(siteops, shop, status="clean"), begin(siteops, shop)
    assert (admin.get(audit)["completed_at"] is not None, admin.get(other)["status"]) == (True, "in_progress")

    finding = add_finding(siteops, audit)

    assert admin.get(audit)["status"] == "issues_found"
    admin.put(finding.replace(audit, other), {"title": "Moved"}, expect=404)
    admin.delete(finding.replace(audit, other), expect=404)
    assert "evidence.0" in admin.put(finding, {"evidence": [{"type": "video"}]}, expect=400)["message"]
    admin.put(finding, {"status": "resolved"})
    assert (admin.put(finding, {"status": "open"})["resolved_at"], admin.get(audit)["status"]) == (None, "issues_found")
    assert admin.delete(finding)["deleted"] and admin.get(audit)["issues_count"] == 0


def test_markup_stays_text_in_every_part_of_a_report(siteops, shop):
    parts = {
        "scan_checks": [{"label": MARKUP}],
        "site_config": [{"key": MARKUP, "value": MARKUP, "status": MARKUP}],
        "admin_accounts": [{"user_id": 1, "username": MARKUP, "email": MARKUP, "registered": MARKUP}],
        "timeline_events": [EVENT],
        "dashboard_metrics": [{"label": MARKUP, "value": MARKUP, "class": "critical"}],
        "sections": [{"title": "Root Cause!", "description": MARKUP, "content": BLOCKS}],
    }
    audit = begin(siteops, shop, **parts, report_title=MARKUP, summary=MARKUP, section_order=["root-cause", "timeline"])
    description = '<p onclick="a()"><b>Bold</b> <a href="javascript:a()">link</a><img src=x><script>a()</script></div>'
    add_finding(siteops, audit, MARKUP, description=description, evidence=BLOCKS, recommendation=MARKUP)

    response = visit(siteops, siteops.admin.post(f"{audit}/publish")["report_url"])

    page, stored = Page(response.text), siteops.admin.get(audit)
    assert "b" in page.tags and not page.tags & {"script", "img"}
    assert {name for name, _ in page.attributes} == {"lang", "charset", "name", "content", "class", "style", "rel"}
    assert page.text.count(MARKUP) > 50 and "1,200" in page.text
    headings = ("Root Cause!", "Timeline", "Scan results", "Findings", "Administrators", "Configuration")
    assert sorted(headings, key=page.text.index) == list(headings)
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert stored["findings"][0]["description"] == '<p><b>Bold</b> <a rel="noopener noreferrer">link</a></p>'
    assert (stored["findings"][0]["title"], stored["dashboard_metrics"]) == (MARKUP, parts["dashboard_metrics"])
    assert siteops.admin.put(audit, stored) | {"updated_at": ""} == stored | {"updated_at": ""}


def test_an_audit_outlives_its_environment(siteops):
    site = siteops.add_site(staging={})
    audit = begin(siteops, site, environment_id=site.staging_id)

    siteops.admin.delete(f"/sites/{site.site_id}/environments/{site.staging_id}")

    assert siteops.admin.get(audit)["environment_id"] is None
    assert "Security audit" in siteops.admin.request("GET", f"{audit}/html").text


def test_a_report_is_not_clean_above_an_open_finding_and_keeps_quoted_php(siteops, shop):
    audit = begin(siteops, shop)
    add_finding(siteops, audit, description="It holds <?php eval($a) ?> twice.")

    for status in ("clean", "remediated"):
        assert "while a finding is open" in siteops.admin.put(audit, {"status": status}, expect=400)["message"]

    page = visit(siteops, siteops.admin.post(f"{audit}/publish")["report_url"])
    assert "It holds &lt;?php eval($a) ?&gt; twice." in page.text
