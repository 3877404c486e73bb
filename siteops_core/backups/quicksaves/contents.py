"""What a quicksave holds: the folders `core`, `plugins`, `mu-plugins` and `themes`, and lists in `versions`."""

from siteops_core.wordpress.mu_plugins import OWN_MU_PLUGINS
from siteops_core.wordpress.transfer.trees import Selection

TOPS = ("core", "plugins", "mu-plugins", "themes")
EMPTY_FOLDERS = b"versions/empty-folders.json"
"""git keeps no folder that has no file."""

# Named one by one, because wp-config.php and other files with secrets lie among them.
_CORE_PAGES = "activate blog-header comments-post cron links-opml load login mail settings signup trackback"
_CORE = (
    *("wp-admin", "wp-includes", "index.php", "xmlrpc.php", "license.txt", "readme.html", "wp-config-sample.php"),
    *(f"wp-{name}.php" for name in _CORE_PAGES.split()),
)
_LEFT_OUT = (".[gG][iI][tT]", "error_log", "debug.log")


def selection_of(top: str) -> Selection:
    """What is saved of one folder. A rollback leaves all else in it alone."""
    if top == "core":
        return Selection(_CORE, exclude_names=_LEFT_OUT)
    return Selection(exclude_names=(*_LEFT_OUT, OWN_MU_PLUGINS) if top == "mu-plugins" else _LEFT_OUT)
