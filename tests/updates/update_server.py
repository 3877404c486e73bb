"""Stands in for api.wordpress.org and downloads.wordpress.org, for real sites in the lab."""

import io
import json
import re
import zipfile
from urllib.parse import parse_qs

from tests.fakes.server import Answer, FakeServer

FATAL = "no_such_function();"
REDIRECTING_PLUGIN = """<?php
add_filter('pre_http_request', function ($reply, $options, $url) {
    $local = preg_replace('~^https?://api\\.wordpress\\.org~', '%s', $url);
    return $local === $url ? $reply : wp_remote_request($local, $options);
}, 10, 3);
add_filter('http_request_args', fn ($options) => ['reject_unsafe_urls' => false] + $options);
"""
STALLING_UPGRADER = """<?php
add_filter('upgrader_clear_destination', function ($cleared) {
    if (@unlink(ABSPATH . 'stall')) {
        sleep(100);
    }
    return $cleared;
}, 99);
"""


def stall_next_upgrade(wordpress):
    """It hangs at the worst moment, with the old files gone. Returns a function that says whether it has."""
    (wordpress.path / "wp-content/mu-plugins/stall.php").write_text(STALLING_UPGRADER)
    (flag := wordpress.path / "stall").touch()
    return lambda: not flag.exists()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def plugin_text(slug, version, code=""):
    return f"<?php\n/*\nPlugin Name: {slug.title()}\nVersion: {version}\n*/\n{code}\n"


class UpdateServer(FakeServer):
    def __init__(self):
        super().__init__()
        self.packages = {}
        self.latest = {}
        self.is_down = False
        self.settings = {
            "allow_private_hosts": ["127.0.0.1"],
            "wordpress_downloads_url": self.url,
            "update_settle_seconds": 0,
            "update_soak_seconds": 1,
            "update_most_pixels_changed": 1,
        }

    def serve_to(self, wordpress):
        folder = wordpress.path / "wp-content/mu-plugins"
        folder.mkdir(exist_ok=True)
        (folder / "local-updates.php").write_text(REDIRECTING_PLUGIN % self.url)

    def release(self, kind, slug, version, files, *, offered=True):
        """Returns the package's URL."""
        path = f"/release/wordpress-{version}.zip" if kind == "core" else f"/{kind}/{slug}.{version}.zip"
        self.packages[path] = zipped(files)
        if offered:
            self.latest[kind, slug] = version, self.url + path
        return self.url + path

    def release_plugin(self, slug, version, code="", *, offered=True):
        files = {f"{slug}/{slug}.php": plugin_text(slug, version, code), f"{slug}/since-{version}.txt": "new"}
        return self.release("plugin", slug, version, files, offered=offered)

    def release_core(self, wordpress, version, changes=None):
        """Only the files that differ, like the partial packages of minor releases."""
        files = {name: (wordpress.path / name).read_text() for name in ("wp-admin/includes/update-core.php",)}
        numbers = (wordpress.path / "wp-includes/version.php").read_text()
        files["wp-includes/version.php"] = re.sub(r"\$wp_version = '.*'", f"$wp_version = '{version}'", numbers)
        files |= {"readme.html": "WordPress", **(changes or {})}
        return self.release("core", "wordpress", version, {f"wordpress/{name}": text for name, text in files.items()})

    def answer(self, call):
        if call.path in self.packages:
            return Answer(body=self.packages[call.path])
        if self.is_down:
            return Answer(503)
        if call.path == "/plugins/info/1.2/" and "request[slugs]" in call.query:
            known = {
                slug: {"version": version, "download_link": url} for (_, slug), (version, url) in self.latest.items()
            }
            asked = call.query["request[slugs]"].split(",")
            return Answer(body={slug: known.get(slug, {"error": "Plugin not found."}) for slug in asked})
        if call.path.startswith("/core/version-check/"):
            return Answer(body={"offers": [self._core_offer(call.query["version"])], "translations": []})
        if asked := re.match(r"/(plugin|theme)s/update-check/", call.path):
            return Answer(body=self._offers(asked[1], parse_qs(call.body.decode())))
        return Answer(404)

    def _core_offer(self, installed):
        version, url = self.latest.get(("core", "wordpress"), (installed, ""))
        packages = {"full": url, "no_content": False, "new_bundled": False, "partial": False, "rollback": False}
        response = "latest" if version == installed else "upgrade"
        return {"response": response, "current": version, "version": version, "locale": "en_US", "packages": packages}

    def _offers(self, kind, form):
        offers = {}
        for key, headers in json.loads(form[f"{kind}s"][0])[f"{kind}s"].items():
            slug = key.partition("/")[0].removesuffix(".php")
            version, url = self.latest.get((kind, slug), (headers["Version"], ""))
            if version != headers["Version"]:
                offers[key] = {"slug": slug, kind: key, "new_version": version, "package": url}
        return {f"{kind}s": offers, "no_update": [], "translations": []}
