import hashlib
import json

import pytest

from tests.fakes.security_vendors import feed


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
