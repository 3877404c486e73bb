from datetime import timedelta

from siteops_core.base.clock import now
from siteops_core.sites.timeline.entries import add_entry, timeline_of


def test_an_entry_on_two_customers_sites_shows_each_only_their_own(siteops):
    ours, theirs = siteops.add_site(), siteops.add_site()
    with siteops.installation.writing() as ctx:
        add_entry(ctx, [ours.site_id, theirs.site_id], "Ran <b>my_*recipe*</b>")
        add_entry(ctx, [theirs.site_id], "Only theirs")

    [entry] = siteops.user(account=ours.account_id).get(f"/sites/{ours.site_id}/timeline")

    assert (entry["author"], entry["description"]) == ("System", "<p>Ran &lt;b&gt;my_*recipe*&lt;/b&gt;</p>\n")
    assert [each["site_id"] for each in entry["websites"]] == [ours.site_id]
    with siteops.installation.reading() as ctx:
        [reported] = timeline_of(ctx, [ours.site_id], since=now() - timedelta(days=1), public_only=True)
        assert [each.site_id for each in reported.websites] == [ours.site_id]
        assert timeline_of(ctx, [ours.site_id], before=now() - timedelta(days=1)) == []
        assert [each.description_raw for each in timeline_of(ctx, [theirs.site_id], limit=1)] == ["Only theirs"]
