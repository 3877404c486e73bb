"""The model of the sites in `benchmarks.day`: what each answers, and how long that takes."""

import io
import random
import secrets
import socket
import sys
from collections import defaultdict
from types import SimpleNamespace
from unittest.mock import patch

from PIL import Image
from sqlalchemy import select

from benchmarks.fleet import reading
from siteops_core.backups import drills, taking
from siteops_core.backups.models import Backup, DrillStatus, Reason
from siteops_core.backups.quicksaves import taking as quicksaves
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.repositories import repository_of
from siteops_core.base.clock import as_unix, now
from siteops_core.base.fetching import Fetched, FetchFailed
from siteops_core.jobs.work import Work
from siteops_core.monitoring.captures import browser
from siteops_core.monitoring.captures import operations as captures
from siteops_core.monitoring.captures.browser import Shot
from siteops_core.monitoring.captures.settings import CaptureSettings
from siteops_core.security.malware import scanning
from siteops_core.sites.models import Environment
from siteops_core.updates import undoing
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.pending import asking
from siteops_core.updates.rollouts import operations as rollouts
from siteops_core.updates.schemas import UpdateResult
from siteops_core.updates.upgrader import Installed
from siteops_core.wordpress import pages
from siteops_core.wordpress.components import LISTED
from siteops_core.wordpress.inventory import operations as inventory
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.logs import archiving
from siteops_core.wordpress.tools import syncing
from siteops_core.worker import ssh_login

SECONDS = {"backup": 12, "drill": 70, "quicksave": 3.4, "collect": 1}
"""Measured, by `benchmarks.backups`, `fleet_backups` and `collector`."""
SECONDS |= {"malware": 2, "offers": 3, "usage": 3, "logs": 2, "capture": 10, "update": 60, "check": 5}
"""Guessed."""
LARGE_EVERY, LARGE_TAKES = 50, 50
"""One environment in 50 is so large that its backup and its drill take 50 times as long."""
CHANGED_SHARE = 0.1
RELEASES, RELEASED_VERSION = ("plugin-20", "plugin-100", "plugin-300"), "1.9.0"


def is_large(environment_id):
    return environment_id % LARGE_EVERY == 0


def picture(shade):
    Image.new("RGB", (320, 200), (shade,) * 3).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def forbid_connections_except(port):
    def guard(event, arguments):
        is_ours = event not in ("socket.connect", "socket.sendto") or tuple(arguments[1])[:2] == ("127.0.0.1", port)
        if not is_ours or (event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1"):
            raise PermissionError(f"The model of the sites has a gap: {event} {arguments}")

    sys.addaudithook(guard)


class Sites:
    """Hosts whose name begins with "dead" let every connection time out. Their operations run the product's code."""

    def __init__(self, simulation, installation, slower, cleanup):
        self._simulation, self._slower = simulation, slower
        self._lists = defaultdict(lambda: {name: [] for name in LISTED})
        names = {kind: name for name, kind in LISTED.items()}
        with installation.reading() as ctx:
            for install, each in ctx.db.execute(select(Install, Component).join(Component)):
                listed = {name: getattr(install, name) for name in ("version", "status", "hash")}
                self._lists[install.environment_id][names[each.type]].append(
                    {"name": each.slug, "title": each.title, **listed}
                )
        really_connected = Work.connection.__get__

        def connection(work):
            is_dead = work.environment.address.startswith("dead")
            return really_connected(work) if is_dead else work

        for owner, name, model in (
            (Work, "connection", property(connection)),
            (ssh_login, "resolve_public", lambda *_: ["127.0.0.1"]),
            (ssh_login, "socket", SimpleNamespace(create_connection=self._time_out, socket=socket.socket)),
            (pages, "fetch", self._fetch),
            (inventory, "collect", self._collect),
            (scanning._Scan, "run", lambda scan, *_: self._spend(scan._work, "malware")),
            (asking, "survey", self._survey),
            (syncing, "run_php", lambda work, *_, **__: self._spend(work, "usage") or 400_000_000),
            (archiving, "run_log_script", self._find_logs),
            (archiving, "_copy", lambda work, log, start, length, file: file.write(b"A day's errors")),
            (taking, "save", self._back_up),
            (drills, "_try_restoring", self._drill),
            (quicksaves, "take_quicksave", self._quicksave),
            (captures, "why_no_browser", lambda _: None),
            (captures, "_look", self._photograph),
            (rollouts, "install_release", self._update),
            (undoing, "check_again", self._check_again),
        ):
            cleanup.enter_context(patch.object(owner, name, model))

    def _spend(self, work, step, *, over_ssh=True):
        """Each site has a pace of its own, between half and twice the usual."""
        if over_ssh:
            work.connection  # noqa: B018
        own = work.environment.environment_id
        size = LARGE_TAKES if is_large(own) and step in ("backup", "drill") else 1
        self._simulation.sleep(SECONDS[step] * size * 2 ** random.Random(own).uniform(-1, 1) * self._slower)

    def _has_changed(self, work):
        return random.Random(f"{work.environment.environment_id} {now():%F}").random() < CHANGED_SHARE

    def _time_out(self, _address, timeout):
        self._simulation.sleep(timeout)
        raise TimeoutError

    def _fetch(self, url, *, timeout, **_):
        if "//dead" in url:
            self._simulation.sleep(timeout)
            raise FetchFailed("The site did not answer in time.", TimeoutError())
        return Fetched(url, 200, {}, b"<html>Welcome.</html>")

    def _collect(self, work, _):
        self._spend(work, "collect")
        own = work.environment.environment_id
        data = reading(random.Random(own)) | {"core": work.environment.core, "home_url": work.environment.home_url}
        return data | self._lists[own] | {"session_signal": {"total_users": 5}}

    def _survey(self, work, _):
        self._spend(work, "offers")
        offers = [
            Installed(type="plugin", slug=each["name"], version=each["version"], offered=[RELEASED_VERSION])
            for each in self._lists[work.environment.environment_id]["plugins"]
            if each["name"] in RELEASES
        ]
        return SimpleNamespace(components=offers, unanswered=[])

    def _find_logs(self, work, _):
        self._spend(work, "logs")
        first_line = secrets.token_hex(32)
        return {"logs": [{"path": "/error.log", "first_line": first_line, "size": 14, "modified_at": as_unix(now())}]}

    def _back_up(self, work, environment, reason):
        self._spend(work, "backup")
        with work.writing() as ctx:
            return add_backup(ctx, environment, reason), None

    def _drill(self, work, *_):
        self._spend(work, "drill", over_ssh=False)
        return DrillStatus.PASSED, "23,787 files match their hashes. 50 tables load, with all 100,000 rows."

    def _quicksave(self, work):
        self._spend(work, "quicksave")
        own = work.environment.environment_id
        counts = {"plugin_count": 30, "theme_count": 3, "status": "2 files changed", "folders": {}}
        taken = Quicksave(environment_id=own, hash=secrets.token_hex(20), core="6.8.1", core_previous="6.8.1", **counts)
        taken.plugins, taken.themes = self._lists[own]["plugins"], self._lists[own]["themes"]
        if self._has_changed(work):
            with work.writing() as ctx:
                ctx.db.add(taken)
        return taken

    def _photograph(self, work):
        url, browsers = work.environment.home_url, work.installation.part(browser._browser_slots)
        while not browsers.acquire(blocking=False):
            self._simulation.sleep(1)
        try:
            if "//dead" in url:
                self._simulation.sleep(work.installation.configured(CaptureSettings).capture_page_seconds)
                return {"/": Shot(url, "The page did not load in time.")}
            self._spend(work, "capture", over_ssh=False)
            return {"/": Shot(url, status=200, image=picture(200), html="<html>Welcome.</html>")}
        finally:
            browsers.release()

    def _update(self, work, release, _):
        self._spend(work, "update")
        own = work.environment.environment_id
        [plugin] = [each for each in self._lists[own]["plugins"] if each["name"] == release.slug]
        versions = {"version_before": plugin["version"], "version": RELEASED_VERSION}
        plugin["version"] = RELEASED_VERSION
        with work.writing() as ctx:
            backup = add_backup(ctx, work.environment, Reason.UNDO)
            hashes = {"hash_before": "0" * 40, "hash_after": "1" * 40, "core": "6.8.1", "core_previous": "6.8.1"}
            log = UpdateLog(environment_id=own, task_id=work.task.task_id, plugin_count=30, theme_count=3, **hashes)
            log.finished_at = now()
            update = Update(log=log, type=release.type, slug=release.slug, file="", health_before={}, **versions)
            update.backup_id, update.task_id = backup.backup_id, work.task.task_id
            ctx.db.add(update)
            ctx.db.flush()
            ctx.db.refresh(update)
            update.log  # noqa: B018
        undoing.conclude(work, update, Outcome.UPDATED)
        inventory.sync_environment(work, None)
        return UpdateResult.model_validate(update)

    def _check_again(self, work, update_id):
        self._spend(work, "check")
        with work.reading() as ctx:
            return UpdateResult.model_validate(ctx.db.get_one(Update, update_id))


def add_backup(ctx, environment: Environment, reason=Reason.REGULAR):
    backup = Backup(
        backup_id=secrets.token_hex(32),
        repository=repository_of(ctx, environment),
        site_id=environment.site_id,
        environment_id=environment.environment_id,
        reason=reason,
        is_complete=True,
        contents_sha256=secrets.token_hex(32),
        file_count=23_787,
        unreadable_count=0,
        file_bytes=388_000_000,
        database_bytes=10_000_000,
        bytes_moved=0,
        bytes_added=100_000,
        created_at=now(),
    )
    ctx.db.add(backup)
    return backup
