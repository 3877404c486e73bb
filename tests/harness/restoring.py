from contextlib import closing, contextmanager

from siteops_core.app import App
from siteops_core.base.migrating import prepare
from tests.harness.clients import Client


@contextmanager
def opened(admin, **settings):
    app = App(settings)
    with closing(app.installation) as installation:
        prepare(installation)
        yield installation, Client(app.wsgi(), username=admin.username, password=admin.password)


@contextmanager
def restored(siteops, client, folder):
    """An installation on a backup that is taken now, and `client` as a caller of that one."""
    siteops.cli("db", "backup", folder)
    with opened(client, **siteops.installation.overrides | {"data_dir": folder, "database_url": ""}) as both:
        yield both
