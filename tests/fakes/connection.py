"""A site connection to a folder on this machine, for tests of remote scripts that are not about SSH."""

import os
import subprocess
from contextlib import contextmanager

from siteops_core.sdk.connection import Chunk, RemoteProcess, SiteConnection


class LocalConnection(SiteConnection):
    def __init__(self, home, **variables):
        self.home = home
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
        self.scripts_run = 0

    @contextmanager
    def stream(self, script, *, arguments=(), stdin=b"", timeout=60):
        self.scripts_run += 1
        yield _Ended(
            subprocess.run(
                ["/bin/sh", "-c", script, "sh", *arguments],
                input=stdin if isinstance(stdin, bytes) else b"".join(stdin),
                capture_output=True,
                cwd=self.home,
                env=self.variables,
                timeout=timeout,
            )
        )

    def put(self, path, content, *, mode=0o644):
        (self.home / path).write_bytes(content if isinstance(content, bytes) else b"".join(content))
        (self.home / path).chmod(mode)

    def get(self, path):
        yield (self.home / path).read_bytes()


class _Ended(RemoteProcess):
    def __init__(self, process):
        self._process = process

    def __iter__(self):
        return iter([Chunk(self._process.stdout), Chunk(self._process.stderr, is_stderr=True)])

    @property
    def exit_code(self):
        return self._process.returncode
