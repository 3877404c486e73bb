"""Sites that are offered updates, with no server behind them."""

from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.jobs.scheduling.turns import enrol
from siteops_core.updates.models import Offer, Survey


def offered(siteops, releases, *, status="active", obstacle="", error="", **fields):
    """A site that has version 1.0 of each plugin in `releases`, and has had its first turn of the schedule."""
    site = siteops.add_site(production={"address": "127.0.0.1", "port": 9}, **fields)
    plugins = [{"name": slug, "status": status, "version": "1.0"} for slug in releases]
    siteops.sync(site, core="6.8", plugins=plugins, themes=[])
    enrol(siteops.installation, siteops.installation.declared.find(Schedule, "updates"))
    own = {"environment_id": site.environment_id}
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Turn).filter_by(**own).values(started_at=now()))
        ctx.db.add(Survey(**own, asked_at=now(), error=error))
        for slug, version in releases.items():
            facts = {"slug": slug, "title": slug.title(), "version": version, "installed": "1.0", "obstacle": obstacle}
            if version:
                ctx.db.add(Offer(**own, **facts, type="plugin", seen_at=now()))
    return site
