"""The long-running processes: the service under gunicorn, the worker, and the parent that keeps both alive."""

import gc
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess
from typing import Any

import structlog
from gunicorn.app.base import BaseApplication

from siteops_core.base.counting import Counts
from siteops_core.base.installation import Installation
from siteops_core.jobs.settings import JobSettings
from siteops_core.worker.consumer import Worker

log = structlog.get_logger()
THREADS_THAT_NEVER_WAIT = 56


def run_service(installation: Installation, service: Any, listener: socket.socket) -> None:
    options = {
        "bind": f"fd://{os.dup(listener.fileno())}",
        "workers": installation.settings.web_processes,
        "worker_class": "gthread",
        "threads": installation.configured(JobSettings).most_waiting + THREADS_THAT_NEVER_WAIT,
        "keepalive": 30,
        "graceful_timeout": 10,
        "limit_request_line": 8190,
        "loglevel": "warning",
        "control_socket_disable": True,
        "post_fork": lambda arbiter, process: installation.part(Counts).keep_saving(),
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            return service

    gc.freeze()
    Server().run()


def run_worker(installation: Installation, queue: str, closing: socket.socket | None = None) -> None:
    if closing:
        closing.close()
    # A worker's garbage may hold large buffers, so it is collected sooner than the service's.
    gc.freeze()
    gc.set_threshold(2_000)
    stop = _on_stop_signal()
    worker = Worker(installation, queue)
    worker.start()
    installation.part(Counts).keep_saving()
    stop.wait()
    worker.stop()


def supervise(children: Mapping[str, Callable[[], None]]) -> None:
    """Run each in a process of its own, starting it again if it ends, until told to stop."""
    stop = _on_stop_signal()
    running: dict[str, BaseProcess] = {}
    while not stop.is_set():
        for name, run in children.items():
            if name in running and running[name].is_alive():
                continue
            if name in running:
                log.error("a process ended and is started again", process=name, exit_code=running[name].exitcode)
            running[name] = multiprocessing.get_context("fork").Process(target=_as_child, args=(run, os.getpid()))
            running[name].start()
        stop.wait(1)
    # The worker goes first, as it still reports to the service.
    for process in reversed(running.values()):
        process.terminate()
        process.join()


def _as_child(run: Callable[[], None], parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()
    run()


def _on_stop_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop
