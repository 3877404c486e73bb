"""The API of the installation on this machine, for the commands in `client`. The service need not be running."""

import json
from urllib.parse import urlencode

from webob import Request

from siteops_core.base.web.serving import LOCAL_COMMAND
from siteops_core.cli.client.api import Api, Fields
from siteops_core.cli.opening import open_app


class LocalApi(Api):
    def __init__(self) -> None:
        app = open_app()
        self._root, self._wsgi = app.installation.settings.api_root, app.wsgi(lazily=True)

    def send(self, method: str, path: str, query: Fields, body: Fields | None) -> tuple[int, bytes]:
        address = f"{self._root}{path}?{urlencode(query, doseq=True)}"
        request = Request.blank(address, {LOCAL_COMMAND: None}, method=method)
        request.body = b"" if body is None else json.dumps(body).encode()
        response = request.get_response(self._wsgi)
        return response.status_code, response.body
