"""The lists of the whole fleet keep each site's part between requests."""

from sqlalchemy import delete, update

from siteops_core.organization.configuration.models import SshKey
from siteops_core.sites import rendered
from siteops_core.sites.models import Environment


def everything(siteops):
    connect = siteops.admin.post("/cli/connect")
    return siteops.admin.get("/sites"), siteops.admin.get("/environments"), connect["sites"], connect["environments"]


def test_after_each_kind_of_change_they_are_what_a_new_process_would_give(siteops, clock):
    siteops.cli("keys", "generate")
    admin, customer = siteops.admin, siteops.account()
    [key], site = admin.get("/keys"), siteops.add_site("shop", staging={})
    other, path = siteops.add_site("blog"), f"/sites/{site.site_id}"

    def delete_the_key():
        with siteops.installation.writing() as ctx:
            ctx.db.execute(delete(SshKey))

    changes = [
        lambda: siteops.sync(site, core="6.9", home_url="https://a-new-name.test", plugins=[], themes=[]),
        lambda: admin.put(f"{path}/environments/{site.staging_id}", {"password": "new"}),
        lambda: admin.delete(f"{path}/environments/{site.staging_id}"),
        lambda: admin.post(f"{path}/environments", {"environment": "Staging", "address": "new.example.test"}),
        lambda: admin.post("/labels/add", {"labels": ["gold"], "select": {"site_ids": [site.site_id]}}),
        lambda: admin.post(path, {"details": {"key": key["key_id"]}}),
        delete_the_key,
        lambda: admin.put(f"{path}/accounts", {"customer_id": customer}),
        lambda: admin.delete(f"/accounts/{customer}"),
        lambda: clock(days=3),
        lambda: admin.delete(f"/sites/{other.site_id}"),
    ]
    for number, change in enumerate(changes):
        before = everything(siteops)
        change()
        kept = everything(siteops)
        siteops.installation.part(rendered._kept).clear()

        assert before != kept == everything(siteops), number


def test_an_environment_from_before_an_upgrade_leaves_the_lists_when_it_is_removed(siteops):
    site = siteops.add_site("shop", staging={})
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Environment).values(revision=0))  # As the migration leaves it.
    assert len(siteops.admin.get("/environments")) == 2

    siteops.admin.delete(f"/sites/{site.site_id}/environments/{site.staging_id}")

    assert len(siteops.admin.get("/environments")) == 1
