import base64
import json
import time

from webtest import TestApp


def eventually(check, seconds=30):
    """The first truthy result of `check`."""
    began = time.monotonic()
    while not (result := check()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still {result!r} after {seconds} s"
        time.sleep(min(0.03 + waited / 10, 0.3))  # Asking costs as much as the work that is waited for.
    return result


class Client:
    """Calls the API as one user. Each call asserts the status, and returns the decoded JSON."""

    def __init__(self, wsgi, root="/v1", *, username=None, password=None, user_id=None, email=None):
        self.app = TestApp(wsgi, extra_environ={"REMOTE_ADDR": "127.0.0.1"}, lint=False)
        self.root, self.username, self.password, self.user_id, self.email = root, username, password, user_id, email
        self.headers = {}
        if username:
            self.headers["Authorization"] = "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()

    def request(self, method, path, body=None, *, expect=200, headers=None):
        """The whole response. `body` may be bytes; `expect=None` takes any status."""
        raw = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        response = self.app.request(
            self.root + path,
            method=method,
            body=raw,
            headers={"Content-Type": "application/json", **self.headers, **(headers or {})},
            expect_errors=True,
        )
        assert expect in (None, response.status_code), f"{method} {path}: {response.status} {response.body[:600]}"
        return response

    def get(self, path, **options):
        return self.request("GET", path, **options).json

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options).json

    def put(self, path, body=None, **options):
        return self.request("PUT", path, body, **options).json

    def delete(self, path, body=None, **options):
        return self.request("DELETE", path, body, **options).json

    def limited(self, **limits):
        """The same user, with a new application password that has these limits."""
        password = self.post("/me/application-passwords", limits)["password"]
        return Client(self.app.app, self.root, username=self.username, password=password, user_id=self.user_id)

    def run(self, code, *environments, **fields):
        return self.post("/run/code", {"code": code, "environments": list(environments), **fields})

    def command(self, command, site_id, *, expect=200, **fields):
        return self.post("/sites/cli", {"command": command, "post_id": site_id, **fields}, expect=expect)

    def finished(self, token, seconds=60):
        """The job, once it has ended."""
        return eventually(lambda: (job := self.get(f"/my-jobs/{token}"))["status"] != "started" and job, seconds)
