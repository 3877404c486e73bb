import pytest

from tests.hosting.staging.sites import add_post, error_of, option, succeeded

pytestmark = pytest.mark.one_database


@pytest.mark.only_on("current")
def test_a_site_is_launched_and_moved_to_https(siteops, site, wordpress):
    old = wordpress.url
    wordpress.serve()
    post = add_post(wordpress, "Links", f"{old}/a")
    wordpress.php("update_option('widget_text', [2 => (object) ['url' => home_url('/b')]]);")
    wordpress.sql(
        f"CREATE TABLE wp_short (id INT PRIMARY KEY, url VARCHAR({len(old)})); INSERT wp_short VALUES (1, '{old}')"
    )

    wordpress.sql(f"CREATE TABLE wp_stats (url TEXT) ENGINE=MyISAM; INSERT wp_stats VALUES ('{old}')")
    wordpress.sql("ALTER TABLE wp_options ENGINE=MyISAM")

    assert "does not answer" in error_of(siteops.admin.command("apply-https", site.site_id))
    assert option(wordpress, "home") == old

    said = succeeded(siteops.admin.command("launch", site.site_id, value=" Bücher.example.test/ "))
    name = "xn--bcher-kva.example.test"
    assert "wp_short.url" in said and wordpress.sql("SELECT url FROM wp_short") == [(old,)]
    assert siteops.environment(site)["home_url"] == wordpress.sql("SELECT url FROM wp_stats")[0][0] == f"http://{name}"
    assert wordpress.sql(f"SELECT post_content, guid FROM wp_posts WHERE ID = {post}") == [
        (f"http://{name}/a", f"{old}/?p={post}")
    ]

    config = wordpress.path / "wp-config.php"
    config.write_text(config.read_text().replace("<?php", f"<?php define('WP_HOME', 'http://{name}');"))
    tool = {"tool": "apply-https", "environments": [site.environment_id], "params": {"www": True, "force": True}}
    assert f"Set WP_HOME to https://www.{name}" in error_of(siteops.admin.post("/sites/bulk-tools", tool))
    config.write_text(config.read_text().replace(f"http://{name}", f"https://www.{name}"))
    succeeded(siteops.admin.post("/sites/bulk-tools", tool))

    assert option(wordpress, "siteurl") == f"https://www.{name}"
    assert wordpress.php("echo get_option('widget_text')[2]->url;", plugins=False) == f"https://www.{name}/b"
    entries = [each["description"] for each in siteops.admin.get(f"/sites/{site.site_id}/timeline")]
    assert len(entries) == 2 and "Applied HTTPS" in entries[0] and "Launched" in entries[1]
