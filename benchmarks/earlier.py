"""Installs an earlier commit beside the checkout, and gives both the same fleet."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.fleet import Fleet
from tests.harness.processes import Processes
from tests.lab import Lab

ROOT = Path(__file__).parents[1]
SEED = """
import dataclasses, json, sys
from benchmarks.fleet import seed
from siteops_core.app import App
from siteops_core.base.migrating import prepare

installation = App({"data_dir": sys.argv[1]}).installation
prepare(installation)
print(json.dumps(dataclasses.astuple(seed(installation, int(sys.argv[2])))))
installation.close()
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, **options).stdout


def install(commit, folder):
    """The command that runs Python with that commit's package, and with the libraries of this environment."""
    (source := folder / "source").mkdir()
    run("tar", "-x", "-C", source, input=run("git", "archive", commit, cwd=ROOT))
    options = (
        "--quiet",
        "--disable-pip-version-check",
        "--no-deps",
        "--no-build-isolation",
        "--root-user-action=ignore",
    )
    run(sys.executable, "-m", "pip", "install", *options, "--target", folder / "installed", source)
    return ["env", f"PYTHONPATH={folder / 'installed'}:{source}", sys.executable, "-P"]


@contextmanager
def side_by_side(commit, site_count, postgresql=False):
    """The fleet, and `Processes` for the commit and the checkout. The commit seeds it, and the checkout upgrades it."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        python = install(commit, folder)
        admin, customer, *ids = json.loads(run(*python, "-c", SEED, folder / "seeded", site_count))
        lab, sides = postgresql and cleanup.enter_context(Lab()), []
        for name, interpreter in (("earlier", python), ("now", [sys.executable])):
            (folder / name).mkdir()
            processes = Processes("", folder / name, cleanup, [*interpreter, "-m", "siteops_core"])
            shutil.copytree(folder / "seeded", processes.settings["DATA_DIR"])
            if lab:
                processes.run("db", "copy", url := lab.postgres.new_database())
                processes.settings["DATABASE_URL"] = url
                run("psql", url.replace("+psycopg", ""), "-c", "VACUUM ANALYZE")  # As autovacuum soon would.
            processes.auth = tuple(admin)
            sides.append(processes)
        yield Fleet(tuple(admin), tuple(customer), *ids), *sides
