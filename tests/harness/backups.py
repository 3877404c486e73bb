"""One site's backups, through the API."""

import json
import os
import secrets
import subprocess
from datetime import timedelta

from sqlalchemy import select

from siteops_core.backups.models import Backup, Reason
from siteops_core.backups.repositories import repository_of
from siteops_core.base.clock import now
from siteops_core.sites.models import Environment


class Backups:
    def __init__(self, siteops, site):
        self.siteops, self.site = siteops, site
        self.owner = siteops.user(account=site.account_id)
        self.path = f"/sites/{site.site_id}/production"

    def listed(self):
        return self.owner.get(f"/site/{self.site.site_id}/production/backups")

    def take(self):
        job = self.owner.command("backup", self.site.site_id)
        assert job["ok"], job
        return self.listed()[0]

    def restore(self, backup, *, ok=True, **choice):
        """What it said, or its error."""
        job = self.owner.post(f"{self.path}/backups/{backup['id']}/restore", choice)
        assert job["ok"] is ok, job
        return job["response"] if ok else job["results"][0]["error"]

    def drill(self):
        job = self.owner.post(f"{self.path}/restore-drill")
        latest = self.owner.get(f"{self.path}/restore-drills")[0]
        assert job["ok"] is (latest["status"] != "failed"), job
        return latest

    def follow(self, link, *, expect=200):
        return self.siteops.anonymous.request("GET", link.partition("/v1")[2], expect=expect)

    def age(self, backup, days):
        with self.siteops.installation.writing() as ctx:
            row = ctx.db.scalar(select(Backup).where(Backup.backup_id == backup["id"]))
            row.created_at -= timedelta(days=days)
            row.repository.pruned_at -= timedelta(days=days)


def add_backup_row(siteops, environment_id, **fields):
    """A backup with no data behind it, for tests that run no worker."""
    with siteops.installation.writing() as ctx:
        environment = ctx.db.get_one(Environment, environment_id)
        sizes = ("file_count", "unreadable_count", "file_bytes", "database_bytes", "bytes_moved", "bytes_added")
        usual = {"reason": Reason.REGULAR, "is_complete": True, "created_at": now(), **dict.fromkeys(sizes, 0)}
        backup = Backup(
            repository=repository_of(ctx, environment),
            site_id=environment.site_id,
            environment_id=environment_id,
            **{"backup_id": secrets.token_hex(32), "contents_sha256": ""} | usual | fields,
        )
        ctx.db.add(backup)
    return backup.backup_id


def kit_of(siteops):
    return json.loads(siteops.cli("backups", "recovery-kit").stdout)["repositories"]


def opening(repository):
    return {"RESTIC_REPOSITORY": repository["location"], "RESTIC_PASSWORD": repository["password"]}


def run_restic(repository, *arguments):
    """On a repository of the recovery kit."""
    command = ["restic", "--no-cache", *map(str, arguments)]
    ended = subprocess.run(command, env=os.environ | opening(repository), capture_output=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def snapshots_in(repository, *options):
    return [each["id"] for each in json.loads(run_restic(repository, "snapshots", "--json", *options)) or []]


def login_to(database):
    return {name: getattr(database, name) for name in ("host", "name", "user", "password")}
