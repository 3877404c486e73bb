"""Usage: python -m benchmarks.uptime [WORKING] [HANGING]

Times one check of every working site, all due at once and behind the hanging ones. Each server has 50 sites.
"""

import resource
import socket
import sys
import tempfile
import time

from sqlalchemy import func, select

from siteops_core.app import App
from siteops_core.base.clock import now
from siteops_core.base.migrating import prepare
from siteops_core.monitoring.uptime.checking import check_uptime
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.organization.accounts.models import Account
from siteops_core.sites.models import PRODUCTION, Environment, Site
from tests.fakes.server import Answer, FakeServer


def seed(installation, urls):
    with installation.writing() as ctx:
        ctx.db.add(account := Account(name="Fleet"))
        ctx.db.flush()
        for number, url in enumerate(urls):
            site = Site(account_id=account.account_id, name=f"site{number}", site=f"site{number}", provider="ssh")
            fields = {"address": f"server{number // 50}", "home_url": url, "monitor_enabled": True}
            ctx.db.add(Monitor(environment=Environment(site=site, environment=PRODUCTION, **fields), due_at=now()))


def count_up(installation):
    with installation.reading() as ctx:
        return ctx.db.scalar(select(func.count()).where(Monitor.state == State.UP))


def main(working=3000, hanging=100):
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeServer(Answer(200, b"<html>" + b"Welcome. " * 5000 + b"</html>")) as web,
        socket.create_server(("127.0.0.1", 0), backlog=1000) as silent,
    ):
        web._server.socket.listen(1000)
        installation = App({"data_dir": folder, "database_url": "", "allow_private_hosts": ["127.0.0.1"]}).installation
        prepare(installation)
        seed(installation, [f"http://127.0.0.1:{silent.getsockname()[1]}"] * hanging + [web.url] * working)
        began, processor = time.monotonic(), time.process_time()
        while count_up(installation) < working and time.monotonic() - began < 600:
            check_uptime(installation)
            time.sleep(1)
        print(
            f"{count_up(installation)} sites found up in {time.monotonic() - began:.0f} s beside {hanging} that hang; "
            f"{time.process_time() - processor:.1f} s of processor time, the web server's included; "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB at most"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
