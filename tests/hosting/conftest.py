from dataclasses import dataclass

import pytest

from tests.fakes.kinsta import KEY, Kinsta
from tests.harness.providers import add_provider


@pytest.fixture
def kinsta(siteops):
    with Kinsta() as fake:
        siteops.configure(provider_host_a_base_url=fake.url, provider_poll_seconds=0.01)
        yield fake


@dataclass
class Hosted:
    member: object
    account_id: int
    provider_id: int
    remote_id: str
    site_id: int


@pytest.fixture
def hosted(siteops, kinsta):
    """A site imported through the shared row, and a member of its account."""
    account, remote = siteops.account(), kinsta.add_site("Acme Shop", "orders")
    row = add_provider(siteops.admin, "host_a", shared=True, api=KEY)
    imported = siteops.admin.post(f"/providers/{row}/import", {"account_id": account, "sites": [{"remote_id": remote}]})
    siteops.admin.put(f"/accounts/{account}/plan", {"plan": {"name": "Unlimited"}})
    return Hosted(siteops.user(account=account), account, row, remote, imported["site_ids"][0])


@pytest.fixture
def drive():
    """Check and run as a dashboard does, until nothing is under way. Returns the last action."""

    def until_finished(client):
        for _ in range(40):
            for action in (actions := client.get("/provider-actions/check")):
                client.get(f"/provider-actions/{action['provider_action_id']}/run")
            if not actions:
                return client.get("/provider-actions?finished=true")[-1]
        raise AssertionError(actions)

    return until_finished
