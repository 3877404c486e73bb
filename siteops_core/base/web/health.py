"""`/healthz` and `/readyz`, beside the API root, for supervisors and load balancers."""

from pyramid.config import Configurator
from pyramid.request import Request
from pyramid.response import Response

from siteops_core.base.stored_values import stored_value
from siteops_core.base.web.replies import json_reply


def includeme(config: Configurator) -> None:
    for path, view in (("/healthz", alive), ("/readyz", ready)):
        config.add_route(f"GET {path}", path, request_method="GET")
        config.add_view(view, route_name=f"GET {path}")


def alive(request: Request) -> Response:
    return json_reply(b'{"status":"ok"}')


def ready(request: Request) -> Response:
    """Ready means that the database answers and our key opens it."""
    with request.registry.installation.reading() as ctx:
        stored_value(ctx, "signing_key")
    return json_reply(b'{"status":"ok"}')
