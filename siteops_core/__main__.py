"""Where the `siteops` command starts."""

import atexit
import ctypes
import gc
from contextlib import suppress

M_ARENA_MAX = -8


def run() -> None:
    # Loading makes a million objects that all stay, and by default every 700 of them start a collection.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or Python takes them all apart as it ends, which is a fifth of a command's time.
    # glibc gives each thread a heap of its own, and each heap stays as large as the largest reply that it ever held.
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    from siteops_core.cli import main

    main(prog_name="siteops")


if __name__ == "__main__":
    run()
