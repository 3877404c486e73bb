"""Calls the API, over HTTP or in this process."""

import json
import os
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from siteops_core.cli.terminal import printable

Fields = Mapping[str, Any]
VARIABLES = ("SITEOPS_URL", "SITEOPS_USERNAME", "SITEOPS_PASSWORD")
SECONDS_TO_CONNECT, SECONDS_TO_ANSWER = 10, 330


class Refused(click.ClickException):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(printable(message))
        self.code = code


class Api(ABC):
    """Each call returns the decoded reply, or raises `Refused`. A field that is None is left out."""

    @abstractmethod
    def send(self, method: str, path: str, query: Fields, body: Fields | None) -> tuple[int, bytes]: ...

    def get(self, path: str, query: Fields | None = None) -> Any:
        return self.call("GET", path, query=query)

    def post(self, path: str, body: Fields | None = None) -> Any:
        return self.call("POST", path, body=body or {})

    def call(self, method: str, path: str, *, query: Fields | None = None, body: Fields | None = None) -> Any:
        lists = {f"{name}[]" if type(each) is list else name: each for name, each in _given(query or {}).items()}
        status, content = self.send(method, path, lists, None if body is None else _given(body))
        try:
            reply = json.loads(content)
        except ValueError:
            raise Refused(f"The answer, with status {status}, is not from SiteOps's API. Check its address.") from None
        if status >= 400:
            said = reply if isinstance(reply, dict) else {}
            raise Refused(said.get("message") or f"The service answered {status}.", said.get("code", ""))
        return reply


def _given(fields: Fields) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Login:
    url: str
    username: str
    password: str

    @property
    def root(self) -> str:
        url = self.url.strip().partition("#")[0].rstrip("/")
        url = url if "://" in url else f"https://{url}"
        return url if urlsplit(url).path else f"{url}/v1"

    def save(self) -> None:
        (file := login_file()).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.touch(mode=0o600)
        file.write_text(json.dumps(asdict(self)))


class RemoteApi(Api):
    def __init__(self, login: Login) -> None:
        import requests
        from urllib3 import Retry

        self._root, self._session = login.root, requests.Session()
        self._session.auth = requests.auth.HTTPBasicAuth(login.username.encode(), login.password.encode())
        # A POST can be sent again because of its Idempotency-Key.
        retry = Retry(2, allowed_methods=("GET", "POST"), backoff_factor=0.5, respect_retry_after_header=False)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))

    def send(self, method: str, path: str, query: Fields, body: Fields | None) -> tuple[int, bytes]:
        try:
            response = self._session.request(
                method,
                self._root + path,
                params=dict(query),
                json=body,
                headers={"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {},
                timeout=(SECONDS_TO_CONNECT, SECONDS_TO_ANSWER),
                allow_redirects=False,
            )
        except (OSError, ValueError) as error:
            raise Refused(f"{self._root} cannot be reached: {_root_cause(error)}") from None
        if response.is_redirect:
            raise Refused(f"{self._root} redirects to {response.headers['Location']}. Use that address.")
        if response.status_code == 401 and b"password_expired" not in response.content:
            raise Refused(f"{self._root} does not accept this username and application password.")
        return response.status_code, response.content


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__context__) if error.__context__ else error


def login_file() -> Path:
    return Path(click.get_app_dir("siteops"), "login.json")


def remote_login() -> Login | None:
    """The variables come first. A saved login gives way to settings that name an installation on this machine."""
    if os.environ.get(VARIABLES[0]):
        if missing := [name for name in VARIABLES if not os.environ.get(name)]:
            raise Refused(f"{VARIABLES[0]} is set, so {' and '.join(missing)} must be set too.")
        return Login(*(os.environ[name] for name in VARIABLES))
    is_local = any(os.environ.get(f"SITEOPS_{name}") for name in ("DATA_DIR", "DATABASE_URL"))
    if is_local or click.get_current_context().obj or not login_file().exists():
        return None
    try:
        return Login(**json.loads(login_file().read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise Refused(f"{login_file()} cannot be read ({error}). Run `siteops login` again.") from None


def open_api() -> Api:
    if login := remote_login():
        return RemoteApi(login)
    from siteops_core.cli.in_process import LocalApi

    return LocalApi()
