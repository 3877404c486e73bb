"""The checksum and version services of wordpress.org, all on one loopback port."""

import hashlib

from siteops_core.wordpress.directory.client import Directory
from siteops_core.wordpress.inventory.checksums import ChecksumLists
from tests.fakes.server import Answer, FakeServer


class WordPressOrg(FakeServer):
    """Lists are made from folders as they are when published. Set `outage` to an `Answer` to give only that."""

    def __init__(self):
        super().__init__()
        self.core = {}
        self.plugins = {}
        self.latest = {}
        self.outage = None

    def lists(self, cache_folder, **options):
        return ChecksumLists(cache_folder, Directory(self.url, self.url, **options))

    def publish_core(self, folder, locale="en_US"):
        version = (folder / "wp-includes/version.php").read_text().split("$wp_version = '")[1].split("'")[0]
        self.core[version, locale] = {
            path: hashlib.md5(content).hexdigest() for path, content in _files(folder) if path != "wp-config.php"
        }

    def publish_plugin(self, folder, version="1.0"):
        self.plugins[folder.name, version] = {
            path: {"md5": hashlib.md5(content).hexdigest(), "sha256": hashlib.sha256(content).hexdigest()}
            for path, content in _files(folder)
        }

    def answer(self, call):
        if self.outage:
            return self.outage
        if call.path == "/core/checksums/1.0/":
            return Answer(200, {"checksums": self.core.get((call.query["version"], call.query["locale"]), False)})
        if call.path == "/plugins/info/1.2/":
            slugs = call.query["request[slugs]"].split(",")
            return Answer(422 if len(slugs) > 100 else 200, {slug: self._entry("plugin", slug) for slug in slugs})
        if call.path == "/themes/info/1.2/":
            entry = self._entry("theme", call.query["request[slug]"])
            return Answer(404 if "error" in entry else 200, entry)
        for (slug, version), files in self.plugins.items():
            if call.path == f"/plugin-checksums/{slug}/{version}.json":
                return Answer(200, {"plugin": slug, "version": version, "files": files})
        return Answer(404, b"Not found")

    def _entry(self, kind, slug):
        version = self.latest.get((kind, slug))
        return {"slug": slug, "version": version} if version else {"error": f"{kind.title()} not found."}


def _files(folder):
    return ((str(file.relative_to(folder)), file.read_bytes()) for file in folder.rglob("*") if file.is_file())
