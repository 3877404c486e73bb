"""Which of a server's PHP programs runs our scripts."""

import re
import threading
import time
from collections.abc import Hashable

from siteops_core.sdk.connection import SiteConnection
from siteops_core.worker.ssh_protocol import remote_script

KEPT_SECONDS = 600.0
_LINE = re.compile(r"^php ([01]) ([0-9]{5,6}) ([^\x00-\x1f]{1,1000})$", re.MULTILINE)


class PhpChoices:
    """The login's own `php` if it can run WordPress, or else the newest that can."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._chosen: dict[Hashable, tuple[str, float]] = {}

    def choose(self, connection: SiteConnection, place: Hashable) -> str:
        with self._lock:
            php, until = self._chosen.get(place, ("", 0.0))
        if until > time.monotonic():
            return php
        script = "\n".join(map(remote_script, ("php_candidates.sh", "survey_php.sh")))
        printed = connection.run(script, timeout=60, output_limit=1_000_000).stdout.decode(errors="replace")
        found = [(mysqli == "1", path == "php", int(version), path) for mysqli, version, path in _LINE.findall(printed)]
        # With none that is fit, the script that needs one names what is missing.
        is_fit, _, _, php = max(found, default=(False, True, 0, "php"))
        if is_fit:
            with self._lock:
                self._chosen[place] = str(php), time.monotonic() + KEPT_SECONDS
        return str(php)
