import email
import email.policy
import itertools
import threading
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from socketserver import ThreadingMixIn
from unittest.mock import patch
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from click.testing import CliRunner
from sqlalchemy import event

from siteops_core.app import App
from siteops_core.base.logs import configure_logs
from siteops_core.base.mail.outbox import deliver_mail
from siteops_core.base.migrating import prepare
from siteops_core.base.recurring import RecurringTask
from siteops_core.base.settings import Settings
from siteops_core.base.stored_values import generate_missing_secrets, store_value
from siteops_core.base.tables import Record
from siteops_core.cli import main
from siteops_core.organization.accounts.members import add_account, set_level
from siteops_core.organization.accounts.models import Account, Level
from siteops_core.organization.users.application_passwords import issue_application_password
from siteops_core.organization.users.identity import NewUser, add_user
from siteops_core.worker.consumer import Worker
from tests.harness.clients import Client, eventually

CLI_TOKEN = "the-cli-token-of-the-tests"
SETTINGS = {
    "secret_key": "the-secret-key-of-the-tests",
    "cli_token": CLI_TOKEN,
    "offline": True,
    "drain_seconds": 0,
    "wait_seconds": 120,
}


class SharedApps:
    """Building the app and its schema takes longer than most tests, so one of each is emptied and used again."""

    def __init__(self, folder):
        self._folder = folder
        self._apps = {}

    def get(self, database, postgres):
        if database not in self._apps:
            url = f"sqlite:///{self._folder / 'siteops.db'}" if database == "sqlite" else postgres().new_database()
            app = App(SETTINGS | {"data_dir": self._folder, "database_url": url})
            if database == "sqlite":
                event.listen(app.installation.database.engine, "connect", _skip_fsync)
            # The tests go through far more statements than the engine's own cache holds.
            app.installation.database.engine.update_execution_options(compiled_cache={})
            prepare(app.installation)
            self._apps[database] = app, app.wsgi()
        return self._apps[database]

    def close(self):
        for app, _ in self._apps.values():
            app.installation.close()


@cache
def _emptying(is_sqlite):
    statements = [f'DELETE FROM "{table.name}"' for table in reversed(Record.metadata.sorted_tables)]
    return statements if is_sqlite else [";".join(statements)]


def _skip_fsync(connection, record):
    connection.execute("PRAGMA synchronous = OFF")


@dataclass(frozen=True)
class AddedSite:
    site_id: int
    environment_id: int
    staging_id: int | None
    account_id: int
    slug: str


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 256


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_):
        pass


class SiteOps:
    """Ids are never reused, so a test cannot count on any."""

    def __init__(self, installation, wsgi, data_dir):
        self.installation, self.wsgi, self.data_dir = installation, wsgi, data_dir
        self._cleanup = ExitStack()
        self._numbers = itertools.count(1)
        self._url = None
        configure_logs("warning")
        installation.overrides = SETTINGS | {"database_url": installation.overrides["database_url"]}
        data_dir.mkdir()
        self.configure(data_dir=data_dir)
        with installation.writing() as ctx:
            for statement in _emptying(installation.database.is_sqlite):
                ctx.db.connection().exec_driver_sql(statement)
        with installation.calling_out() as ctx:
            generate_missing_secrets(ctx)
        self.anonymous = self.client()
        self.admin = self.user("admin", is_admin=True)

    def configure(self, **settings):
        """Change settings. Do it before starting a worker or using a driver."""
        self.installation.overrides |= settings
        self.installation._groups.clear()
        self.installation.settings = self.installation.configured(Settings)

    def client(self, **credentials):
        return Client(self.wsgi, self.installation.settings.api_root, **credentials)

    def user(self, name=None, *, account=None, level="full", is_admin=False):
        name = name or f"user{next(self._numbers)}"
        with self.installation.writing() as ctx:
            user = add_user(ctx, NewUser(login=name, email=f"{name}@example.test"), is_admin=is_admin)
            if account:
                set_level(ctx, ctx.db.get_one(Account, account), user.user_id, Level(level))
            _, password = issue_application_password(ctx, user, "Tests")
        return self.client(username=name, password=password, user_id=user.user_id, email=user.email)

    def staff(self, **sites):
        """With `site_ids` or `labels`, or else with all sites."""
        member = self.user()
        self.admin.put(f"/users/{member.user_id}", {"role": "staff", "sites": sites or None})
        return member

    def account(self, name=None):
        with self.installation.writing() as ctx:
            return add_account(ctx, name or f"Account {next(self._numbers)}").account_id

    def add_site(self, slug=None, *, account=None, production=None, staging=None, **fields):
        """`production` and `staging` are connection fields. The account is both payer and customer."""
        slug, account = slug or f"site{next(self._numbers)}", account or self.account()
        environments = [{"environment": "Production", **(production or {})}]
        if staging is not None:
            environments.append({"environment": "Staging", "address": "staging.example.test", **staging})
        usual = {"name": f"{slug}.example.test", "site": slug, "provider": "ssh", "environments": environments}
        site_id = self.admin.post("/sites", usual | {"account_id": account, "customer_id": account} | fields)["site_id"]
        ids = [each["environment_id"] for each in self.admin.get(f"/sites/{site_id}/environments")]
        return AddedSite(site_id, ids[0], ids[1] if staging is not None else None, account, slug)

    def enrol(self, sshd, path, *, staging=None, **fields):
        """A site whose Production, and perhaps Staging, is a folder on a lab server."""
        login = {"address": sshd.host, "port": sshd.port, "username": sshd.username}
        key = self.admin.post("/keys", {"title": "Lab", "key": sshd.private_key})["key_id"]
        staging = staging and login | {"home_directory": str(staging)}
        return self.add_site(production=login | {"home_directory": str(path)}, staging=staging, key=key, **fields)

    def ingest(self, command, site_id=None, data=None, *, expect=200, **fields):
        post = {"command": command, "token": CLI_TOKEN, "site_id": site_id, "data": data, **fields}
        return self.anonymous.post(
            "/api", {key: value for key, value in post.items() if value is not None}, expect=expect
        )

    def sync(self, site, *, environment_id=None, **data):
        """Post an inventory, as a worker would."""
        return self.ingest("sync-data", site.site_id, {"environment_id": environment_id or site.environment_id, **data})

    def environment(self, site, index=0):
        return self.admin.get(f"/sites/{site.site_id}/environments")[index]

    def activity(self, query=""):
        """Oldest first."""
        return self.admin.get(f"/activity-logs?per_page=200&{query}")["items"][::-1]

    def mail(self):
        """All mail so far, oldest first. With a worker running, wrap it in `eventually`."""
        eventually(self._deliver_mail)
        files = sorted((self.data_dir / "mail").glob("*.eml"))
        return [email.message_from_bytes(file.read_bytes(), policy=email.policy.default) for file in files]

    def _deliver_mail(self):
        deliver_mail(self.installation)
        with self.installation.reading() as ctx:
            return not deliver_mail.is_due(ctx)

    def cli(self, *arguments, expect=0, input=None):
        result = CliRunner().invoke(
            main, map(str, arguments), input, obj=self.installation.overrides, catch_exceptions=False
        )
        assert result.exit_code == expect, result.output
        return result

    def run_recurring(self, name):
        self.installation.declared.find(RecurringTask, name).run(self.installation)

    def serve(self):
        """Also answer over real HTTP. Returns the address, without the API root."""
        if self._url is None:
            server = make_server("127.0.0.1", 0, self.wsgi, _Server, _QuietHandler)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            self._cleanup.callback(server.server_close)
            self._cleanup.callback(server.shutdown)
            self._url = f"http://127.0.0.1:{server.server_port}"
            with self.installation.writing() as ctx:
                store_value(ctx, "listen_url", self._url)
        return self._url

    def start_worker(self, queue="default"):
        self.serve()
        worker = Worker(self.installation, queue, runs_recurring=False)
        worker.start()
        self._cleanup.callback(worker.stop)
        return worker

    @contextmanager
    def statements(self):
        """Collects the SQL that runs in the block."""
        seen = []

        def note(connection, cursor, statement, *_):
            seen.append(statement)

        event.listen(self.installation.database.engine, "before_cursor_execute", note)
        try:
            yield seen
        finally:
            event.remove(self.installation.database.engine, "before_cursor_execute", note)

    def stored_text(self):
        """Every stored value, undecrypted, as a dump of the database would show it."""
        with self.installation.database.engine.connect() as connection:
            return repr(
                [connection.exec_driver_sql(f'SELECT * FROM "{name}"').all() for name in Record.metadata.tables]
            )

    def close(self, *, keeps_connections=False):
        """A new connection has to read the whole schema again, so the next test may want these."""
        self._cleanup.close()
        with patch.object(self.installation.database.engine, "dispose") if keeps_connections else nullcontext():
            self.installation.close()
