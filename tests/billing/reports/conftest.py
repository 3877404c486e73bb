import pytest

from tests.fakes.fathom import KEY, Fathom


@pytest.fixture
def fathom(siteops):
    with Fathom() as fake:
        siteops.configure(provider_analytics_base_url=fake.url, provider_analytics_api_key=KEY)
        yield fake


@pytest.fixture
def track(siteops, fathom):
    def start(site, *views, code=None):
        fathom.track(code := code or site.slug.upper(), *views)
        siteops.ingest(
            "update-fathom", site.site_id, {"environment_id": site.environment_id, "fathom": [{"code": code}]}
        )

    return start


@pytest.fixture
def shop(siteops):
    return siteops.add_site("shop", account=siteops.account("Acme"), staging={})


@pytest.fixture
def owner(siteops, shop):
    return siteops.user(account=shop.account_id, level="full-billing")
