import pytest

from siteops_core.sdk import SiteError
from siteops_core.wordpress.mu_plugins import place_mu_plugin, remove_mu_plugin
from tests.fakes.connection import LocalConnection


def test_a_plugin_is_placed_with_its_settings_never_broken_and_removed(wordpress, tmp_path):
    connection, source = LocalConnection(wordpress.path), tmp_path / "source.php"
    source.write_text("<?php define('GREETING', json_decode(base64_decode('%SETTINGS%'), true)['text']);")
    (wordpress.path / "wp-config.php").chmod(0o640)

    place_mu_plugin(connection, "greeting", source, {"text": "it's ?> $é"})
    source.write_text("<?php this is not PHP")
    with pytest.raises(SiteError, match="Syntax error"):
        place_mu_plugin(connection, "greeting", source)

    [placed] = (wordpress.path / "wp-content/mu-plugins").iterdir()
    assert (placed.name, placed.stat().st_mode & 0o777) == ("siteops-greeting.php", 0o640)
    assert wordpress.php("echo GREETING;") == "it's ?> $é"
    assert [remove_mu_plugin(connection, "greeting") for _ in range(2)] == [True, False]
    assert not placed.parent.exists()
