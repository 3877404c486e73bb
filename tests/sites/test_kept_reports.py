from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from sqlalchemy import select, update

from siteops_core.base.clock import now
from siteops_core.base.errors import Problem
from siteops_core.sites.ingest.client import PendingReport, report, retry_reports
from tests.harness.installations import CLI_TOKEN
from tests.harness.processes import free_port


def report_storage(siteops, site, storage):
    about = {"site_id": site.site_id, "environment": "Production"}
    return report(siteops.installation, "usage-update", **about, data={"storage": storage})


def test_kept_reports_arrive_in_order_and_once(siteops):
    site = siteops.add_site()
    siteops.configure(internal_url=f"http://127.0.0.1:{free_port()}")
    assert not report_storage(siteops, site, 1)
    siteops.configure(internal_url=siteops.serve())
    assert not report_storage(siteops, site, 2)
    with siteops.installation.writing() as ctx:
        first = ctx.db.scalar(select(PendingReport).order_by(PendingReport.report_id))
        ctx.db.execute(update(PendingReport).values(due_at=now()))

    retry_reports(siteops.installation)
    retry_reports(siteops.installation)
    siteops.ingest(**first.body, report_id=first.report_id)

    assert siteops.environment(site)["storage"] == 2


def test_a_report_waits_30_seconds_for_its_answer_and_is_then_kept(siteops, monkeypatch):
    site, waits = siteops.add_site(), []

    def time_out(adapter, request, *, timeout, **_):
        waits.append(timeout)
        raise requests.ReadTimeout

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", time_out)

    assert not report_storage(siteops, site, 1)
    with siteops.installation.reading() as ctx:
        assert (waits, ctx.db.scalar(select(PendingReport.attempts))) == ([30], 1)


def test_a_refused_report_fails_its_sender_and_holds_up_no_other(siteops):
    site = siteops.add_site()
    siteops.serve()

    with pytest.raises(Problem, match="storage"):
        report_storage(siteops, site, "plenty")

    assert report_storage(siteops, site, 3)


def test_erasing_a_site_amid_other_requests_gives_none_of_them_a_500(siteops):
    for _ in range(5):
        site = siteops.add_site()
        post = {"token": CLI_TOKEN, "site_id": site.site_id, "environment": "production", "data": {"storage": 1}}
        calls = [("POST", "/api", post | {"command": name}) for name in ("sync-data", "site-delete", "usage-update")]
        calls += [("POST", f"/sites/{site.site_id}", {"details": {"a": 1}}), ("GET", f"/sites/{site.site_id}")]

        with ThreadPoolExecutor(10) as pool:
            statuses = set(pool.map(lambda call: siteops.admin.request(*call, expect=None).status_code, calls * 2))

        assert statuses <= {200, 403, 404, 409}
