"""A small HTTP server on loopback, for fakes to build on."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    target: str = ""
    """The path and query as they were sent."""


@dataclass
class Answer:
    """A body is bytes, a dict or list to send as JSON, or an iterator of bytes to send piece by piece."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


class FakeServer:
    """Gives its answers in turn and then repeats the last one. Subclasses override `answer`."""

    specification = None
    """The slug under which `specifications.py` finds the vendor's."""

    def __init__(self, *answers, tls=None):
        self.answers = list(answers)
        self.calls = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def answer(self, call):
        return self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self.specification and os.environ.get("VENDOR_SPECS"):
            from tests.fakes.specifications import faults_in

            faults = {fault for call in self.calls for fault in faults_in(self.specification, call)}
            assert not faults, "\n".join(sorted(faults))


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        received = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, url.path, dict(parse_qsl(url.query)), self.headers, received, self.path)
        self.server.fake.calls.append(call)
        answer = self.server.fake.answer(call)
        body = json.dumps(answer.body).encode() if isinstance(answer.body, dict | list) else answer.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        with suppress(OSError):
            self.send_response(answer.status)
            for name, value in (length | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass


def trickle(pieces=100, pause=0.05):
    """A body that arrives a byte at a time."""
    for _ in range(pieces):
        threading.Event().wait(pause)
        yield b"."
