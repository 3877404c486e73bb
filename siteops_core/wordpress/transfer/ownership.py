"""Which files are a WordPress's own. A neighbour can look like anything, so it is WordPress that is recognised."""

import re
from collections.abc import Iterable

from siteops_core.wordpress.transfer.layout import Layout
from siteops_core.wordpress.transfer.trees import Manifest, ancestors_of, is_within, parent_of

_CORE_FILE = re.compile(r"wp-[\w-]+\.php|index\.php|xmlrpc\.php|license\.txt|readme\.html|\.maintenance")
_IN_CONTENT = ("languages", "upgrade", "upgrade-temp-backup", "cache", "blogs.dir", "fonts")
_MARKS_OF_A_SITE = ("/wp-includes/version.php", "/wp-config.php")


def foreign_paths(layout: Layout, folder: str, present: Manifest, paths: Iterable[str]) -> list[str]:
    """Those of the paths that this WordPress cannot be shown to own. They and `present` are seen from `folder`."""
    folders = [layout.plugins, layout.mu_plugins, layout.themes, layout.uploads]
    folders += [f"{layout.core}/wp-admin", f"{layout.core}/wp-includes"]
    folders += [f"{layout.content}/{name}" for name in _IN_CONTENT]
    folders += [f"{layout.project}/vendor"] if layout.project != layout.root else []
    first, second = (
        {path.removesuffix(mark) for path in present.files if path.endswith(mark)} for mark in _MARKS_OF_A_SITE
    )
    configured = {site for site in first if site in second or parent_of(site) in second}
    other_sites = {site for site in configured if not is_within(layout.core, f"{folder}/{site}")}

    def is_own(path: str) -> bool:
        if other_sites.intersection((path, *ancestors_of(path))):
            return False
        absolute = f"{folder}/{path}"
        parent, _, name = absolute.rpartition("/")
        if parent == layout.content and path not in present.folders:
            return True
        if parent in (layout.core, layout.root) and _CORE_FILE.fullmatch(name):
            return True
        return any(is_within(absolute, own) for own in folders)

    return [path for path in paths if not is_own(path)]
