import hashlib
import json

import pytest

from tests.dashboard.conftest import browser, visit  # noqa: F401
from tests.fakes.security_vendors import feed
from tests.fakes.wordpress_org import WordPressOrg


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def component(slug, version, status="active", **fields):
    own = {"name": slug, "title": slug.title(), "version": version, "status": status}
    return own | {"hash": digest(f"{slug} {version}")} | fields


def build(slug, version, *severities, **fields):
    findings = [{"severity": each, "title": f"A {each} flaw in {slug}"} for each in severities]
    return {"hash": digest(f"{slug} {version}"), "slug": slug, "version": version, "findings": findings} | fields


def subjects(siteops):
    return [mail["Subject"] for mail in siteops.mail()]


def text_of(mail):
    return " ".join(mail.get_body(["plain"]).get_content().split())


@pytest.fixture
def site_with(siteops):
    def add(slug, *plugins, account=None, **data):
        site = siteops.add_site(slug, account=account)
        siteops.sync(site, plugins=list(plugins), **data)
        return site

    return add


@pytest.fixture
def publish(siteops):
    return lambda *records: siteops.cli("advisories", "import", "-", input=feed(*records))


@pytest.fixture
def audit(siteops):
    return lambda *builds, **options: siteops.cli("builds", "import", "-", input=json.dumps(builds), **options)


@pytest.fixture
def official(siteops, wordpress):
    """Ask for it before `site`, since it changes settings."""
    with WordPressOrg() as server:
        server.publish_core(wordpress.path)
        siteops.configure(offline=False, wordpress_api_url=server.url, wordpress_downloads_url=server.url)
        yield server


@pytest.fixture
def sync(siteops, site):
    def run():
        job = siteops.admin.finished(siteops.admin.get(f"/sites/{site.site_id}/production/sync/data")["token"])
        assert job["ok"], job
        return job["response"]

    return run


def put(wordpress, path, text, mode="w"):
    (file := wordpress.path / path).parent.mkdir(parents=True, exist_ok=True)
    with file.open(mode, errors="surrogateescape") as opened:
        opened.write(text)
    return file


def flagged(siteops):
    listed = siteops.admin.get("/malware-findings")
    return sorted((each["filename"], each["signature_id"]) for site in listed for each in site["findings"])
