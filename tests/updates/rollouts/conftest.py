from tests.monitoring.captures.conftest import chromium
from tests.updates.conftest import directory

__all__ = ["chromium", "directory"]
