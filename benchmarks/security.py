"""Usage: python -m benchmarks.security [--sites 3000] [--advisories 40000] [--postgresql]

The peak memory of `siteops advisories import`, and each fleet route of security against the administrator's
`GET /sites`. The two are timed in turns, so that a busy machine slows both alike.

Beside the fleet of `fleet.py`, every environment has 5 loose files and 7 session snapshots. One in 20 fails its core
checksums, one in 10 its plugins', and one in 100 has malware. A fifth of the builds are audited. There are 90 web risk
logs, a core update run over every site, and an audit for one site in five. One advisory in ten is about a plugin of the
fleet, a quarter are critical or high, and one in 100 of the fleet's reaches a version that is installed.
"""

import argparse
import base64
import hashlib
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import insert, select

from benchmarks.api import seeded
from benchmarks.fleet import COMMON_PLUGIN, PLUGINS
from siteops_core.base.clock import now
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.security.audited_builds.importing import import_builds
from siteops_core.security.checksums.models import Checked, Verdict
from siteops_core.security.malware.models import MalwareState, WebRiskLog
from siteops_core.security.site_audits.models import AuditFinding, SiteAudit
from siteops_core.security.update_queue.building import build_queue
from siteops_core.sites.ingest.commands import carry_out
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.models import HashedFile
from tests.fakes.security_vendors import advisory

ROUTES = (
    *("/security-threats", f"/security-threats/affected-sites?slug={COMMON_PLUGIN}&version=1.2.0"),
    *("/security-coverage", "/fleet-severity-counts", "/fleet-site-counts"),
    *("/component-queue", "/component-queue?group_by=version", "/component-queue?group_by=slug-latest"),
    *(f"/component-hashes?slug={COMMON_PLUGIN}", f"/component-sites?slug={COMMON_PLUGIN}"),
    *("/checksum-failures", "/checksum-failures?status=unknown", "/plugin-checksum-failures", "/malware-findings"),
    *("/session-anomalies?limit=500", "/web-risk-logs", "/update-queue", "/site-audits"),
    *("/core-update-runs", "/core-update-runs/1", "/core-update-runs/1/results"),
)
MOST_TIMES_SLOWER, MOST_MB = 3, 300


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def write_feed(path, count, chance):
    with path.open("w") as file:
        for number in range(count):
            slug = chance.choice(PLUGINS) if number % 10 == 0 else f"elsewhere-{chance.randrange(12_000)}"
            highest = f"1.{chance.randrange(5)}.0" if number % 1000 == 0 else f"0.{chance.randrange(40)}"
            rating = chance.choices(["Critical", "High", "Medium"], [1, 4, 15])[0]
            record = advisory(slug, highest, rating=rating, description="A sentence about the flaw. " * 100)
            file.write(f'{"," if number else "{"}"{number}":{json.dumps(record)}')
        file.write("}")


def import_feed(processes, path):
    """The seconds and the peak megabytes of the real command."""
    settings = {f"SITEOPS_{name}": str(value) for name, value in processes.settings.items()}
    command = [sys.executable, "-m", "siteops_core", "advisories", "import", path]
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=os.environ | settings) as child:
        while child.poll() is None:  # Not its rusage, which starts at the size of this process.
            found = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak = int(found[0]) if found else peak
            time.sleep(0.02)
    assert child.returncode == 0
    return time.perf_counter() - started, peak / 1024


def seed_checks(db, ids, chance):
    files = [
        {"environment_id": own, "path": f"uploads/{n}/index.php", "is_core": False, "hash": sha256(f"file {n}")}
        for own in ids
        for n in chance.sample(range(200), 5)
    ]
    db.execute(insert(HashedFile), files)
    changed = [{"slug": slug, "file": "main.php", "message": "Checksum does not match"} for slug in PLUGINS[:3]]
    failures = {
        Checked.CORE: (20, {"modified": ["wp-includes/cron.php"], "extra": [], "missing": []}),
        Checked.PLUGINS: (10, {"modified": changed, "verified": PLUGINS[3:30], "unverifiable": []}),
    }
    verdicts = [
        {"environment_id": own, "checked": checked, "status": status, "last_answer": status, "details": details}
        for checked, (every, details) in failures.items()
        for own in ids
        for status in ["pass" if own % every else "fail"]
    ]
    db.execute(insert(Verdict), verdicts)
    found = {f"{n}.php": [{"filename": f"{n}.php", "signature_id": "eval-decoded"}] for n in range(5)}
    state = {"scanned_at": now(), "error": "", "unchecked": {}}
    states = [
        state | {"environment_id": own, "needs_attention": not own % 100, "findings": {} if own % 100 else found}
        for own in ids
    ]
    db.execute(insert(MalwareState), states)


def seed_history(db, places, chance):
    counts = {each.name: 1 for each in SessionSnapshot.__table__.columns if each.type.python_type is int}
    del counts["session_snapshot_id"]
    anomaly = {"type": "new_super_admin", "severity": "high", "detail": "New super admin: someone."}
    snapshots = [
        counts
        | {"site_id": site, "environment_id": own, "collected_at": now(), "payload": {"padding": "x" * 500}}
        | {"max_severity": "high" if is_odd else None, "anomalies": [anomaly] * is_odd}
        for _ in range(7)
        for own, site in places
        for is_odd in [chance.random() < 0.03]
    ]
    db.execute(insert(SessionSnapshot), snapshots)
    errors = [{"site_id": 1, "name": "a site", "home_url": "https://a.example", "error": "Invalid argument."}] * 5
    log = {"total_sites": len(places), "threats_found": 0, "errors_count": 5}
    db.execute(insert(WebRiskLog), [log | {"details": {"threats": [], "errors": errors}}] * 90)
    audit = {
        "status": "clean",
        "report_type": "security_audit",
        "wp_version": "",
        "php_version": "",
        "plugins_count": 0,
    }
    audits = [audit | {"site_id": site, "environment_id": own} for site, own in dict(map(reversed, places)).items()]
    db.execute(insert(SiteAudit), audits[::5])
    finding = dict.fromkeys(("title", "description", "recommendation", "resolution"), "Some words.")
    finding |= {"severity": "low", "status": "open", "evidence": []}
    audit_ids = db.scalars(select(SiteAudit.site_audit_id)).all()
    db.execute(insert(AuditFinding), [finding | {"site_audit_id": each} for each in audit_ids * 5])


def seed_security(installation, site_count, chance):
    with installation.writing() as ctx:
        places = ctx.db.execute(select(Environment.environment_id, Environment.site_id)).all()
        seed_checks(ctx.db.connection(), [own for own, _ in places], chance)
        seed_history(ctx.db.connection(), places, chance)
        results = [{"site": f"site{n}-production", "result": "ok" if n % 50 else "fail"} for n in range(site_count)]
        carry_out(ctx, {"command": "core-update-run", "data": {"results": results}})
    flaw = {"severity": "medium", "title": "A flaw"}
    builds = [
        {"hash": sha256(f"{slug} 1.4.0"), "slug": slug, "version": "1.4.0", "findings": [] if n % 10 else [flaw]}
        for n, slug in enumerate(PLUGINS)
    ]
    import_builds(installation, json.dumps(builds).encode())
    installation.settings = installation.settings.model_copy(update={"offline": True})
    build_queue(installation)
    if not installation.database.is_sqlite:
        with installation.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")


def against_sites(port, login, path):
    """The median milliseconds of the route and of `GET /sites`, and the size of the route's reply."""
    headers = {"Authorization": "Basic " + base64.b64encode(":".join(login).encode()).decode()}
    times = {"/sites": [], path: []}
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
        for each in [*times] * 33:
            started = time.perf_counter()
            client.request("GET", f"/v1{each}", headers=headers)
            response = client.getresponse()
            reply = response.read()
            times[each].append(time.perf_counter() - started)
            assert response.status == 200, reply
    return *(statistics.median(times[each][3:]) * 1000 for each in (path, "/sites")), len(reply)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sites", type=int, default=3000)
    parser.add_argument("--advisories", type=int, default=40_000)
    parser.add_argument("--postgresql", action="store_true")
    options, chance = parser.parse_args(), random.Random(3)
    with seeded(options.sites, options.postgresql) as (fleet, installation, processes):
        write_feed(feed := installation.settings.data_dir / "feed.json", options.advisories, chance)
        seconds, peak = import_feed(processes, feed)
        print(f"A feed of {feed.stat().st_size / 1e6:.0f} MB: {seconds:.0f} s, {peak:.0f} MB (target {MOST_MB})")
        seed_security(installation, options.sites, chance)
        installation.close()
        processes.serve("--no-worker")
        print(f"{'Request':<62}{'ms':>7}{'/sites':>8}{'times':>7}{'bytes':>11}")
        for path in ROUTES:
            own, sites, size = against_sites(processes.port, fleet.admin, path)
            verdict = "  over" if own > MOST_TIMES_SLOWER * sites else ""
            print(f"{path:<62}{own:>7.1f}{sites:>8.1f}{own / sites:>7.1f}{size:>11,}{verdict}", flush=True)


if __name__ == "__main__":
    main()
