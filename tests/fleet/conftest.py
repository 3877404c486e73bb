import pytest

from tests.backups.quicksaves.sites import slim
from tests.updates.conftest import directory
from tests.wordpress.test_marketplace import envato

__all__ = ["directory", "envato"]


@pytest.fixture
def live_site(directory, siteops, sshd, new_wordpress):
    """Makes a served WordPress, enrolled and not yet synced. Returns it with its record as `.site`."""
    siteops.configure(wordpress_api_url=directory.url)
    siteops.start_worker()

    def make(slug=None, *, name=None, **options):
        (wordpress := slim(new_wordpress(**options))).serve()
        wordpress.site = siteops.enrol(sshd, wordpress.path, slug=slug, **({"name": name} if name else {}))
        return wordpress

    return make
