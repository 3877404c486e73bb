import importlib
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from sqlalchemy import true

from siteops_core.base.web.endpoints import Endpoint
from siteops_core.sites import access, listing
from siteops_core.sites.models import Share
from tests.access import Sample
from tests.access.limited import limited_callers, stored_secrets
from tests.access.rows import Rows
from tests.access.tenants import Tenant
from tests.access.trial import Trial, Visitor, sharer

MODULES = [
    importlib.import_module(f"tests.access.samples.{path.stem}")
    for path in sorted((Path(__file__).parent / "samples").glob("*.py"))
]
SAMPLES = {route: samples for module in MODULES for route, samples in getattr(module, "SAMPLES", {}).items()}
AREAS = [area for area in os.environ.get("ACCESS_AREAS", "").split(",") if area]


@pytest.fixture
def trial(siteops, request):
    siteops.configure(wait_seconds=0.001)
    with ExitStack() as cleanup, Rows(siteops.installation.database.engine) as rows:
        stranger = Tenant("stranger", siteops, request.getfixturevalue, cleanup)
        loner = siteops.user()
        partner = siteops.user(account=(partner_account := siteops.account()), level="full-billing")
        limited = limited_callers(siteops, stranger)
        rows.keep()
        victim = Tenant("victim", siteops, request.getfixturevalue, cleanup)
        with siteops.installation.writing() as ctx:
            ctx.db.add(Share(account_id=partner_account, site_id=victim.site.site_id))
        del victim.browser.headers["X-WP-Nonce"]
        others = [
            Visitor("a user with no account", loner),
            Visitor("the owner's cookie without its nonce", victim.browser, is_signed_in=False),
            sharer(partner),
        ]
        limited["secrets"] = stored_secrets(siteops.installation)
        yield Trial(siteops, rows, victim, rows.keep(), stranger, others, limited)


def endpoints(siteops):
    return {f"{each.method} {each.path}": each for each in siteops.installation.declared.all(Endpoint)}


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_no_route_shows_or_changes_what_is_beyond_its_caller(siteops, trial):
    routes = endpoints(siteops)
    chosen = [name for name, each in routes.items() if not AREAS or each.view.__module__.split(".")[1] in AREAS]
    faults = [f"{name}: has a sample, and is no route" for name in SAMPLES if name not in routes]
    for name in chosen:
        samples = SAMPLES.get(name)
        for sample in samples if isinstance(samples, list) else [samples]:
            faults += [f"{name}: {fault}" for fault in trial.faults(routes[name], sample)]

    assert chosen
    assert not faults, "\n".join(faults)


@pytest.mark.one_database
@pytest.mark.skipif(bool(AREAS), reason="only some areas were asked for")
@pytest.mark.slow
def test_the_trial_notices_a_leak_a_write_and_a_route_that_it_cannot_call(siteops, trial, monkeypatch):
    routes = endpoints(siteops)
    monkeypatch.setattr(listing, "reachable", lambda *_: true())
    monkeypatch.setattr("siteops_core.sites.access.reachable", lambda *_: true())
    for module, name in ((listing, "_sites_of"), (access, "_one_site")):  # These keep statements made with the rule.
        monkeypatch.setattr(module, name, getattr(module, name).__wrapped__)

    assert "a stranger saw victimsitesmark" in trial.faults(routes["GET /sites"], None)
    assert "a stranger wrote to ['activity', 'outgoing_mail', 'sites']" in trial.faults(
        routes["DELETE /sites/{site_id}"], None
    )
    assert "a password for other sites saw victimsitesmark" in trial.faults(routes["GET /sites"], None)
    monkeypatch.setattr("siteops_core.base.web.serving.without_secrets", lambda reply: reply)
    assert "a read-only password saw environments.password" in trial.faults(routes["GET /sites/{site_id}"], None)
    assert any("needs a sample that works" in fault for fault in trial.faults(routes["POST /sites/cli"], Sample()))
