"""Shorthands for tests that look at a site's files and history."""

import hashlib
from urllib.parse import urlencode


def slim(wordpress):
    """Delete the scripts, styles and images that no test looks at, which are most of what a first quicksave costs."""
    for folder in ("wp-includes", "wp-admin", "wp-content/themes"):
        for path in list((wordpress.path / folder).rglob("*.*")):
            if path.is_file() and path.suffix not in (".php", ".json", ".html") and path.name != "style.css":
                path.unlink()
    return wordpress


def files_in(folder):
    """Each path with the hash of its content, or None for a folder."""
    return {
        str(path.relative_to(folder)): hashlib.sha1(path.read_bytes()).hexdigest() if path.is_file() else None
        for path in folder.rglob("*")
    }


class History:
    def __init__(self, siteops, site):
        self._admin, self._site_id = siteops.admin, site.site_id

    def command(self, name, **fields):
        return self._admin.command(name, self._site_id, **fields)

    def get(self, path, **query):
        return self._admin.get(f"/quicksaves{path}?{urlencode({'site_id': self._site_id, **query})}")

    def save(self):
        job = self.command("quick_backup")
        assert job["ok"], job
        return self.get("")[0]["hash"]
