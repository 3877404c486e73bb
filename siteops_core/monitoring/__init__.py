"""Watching sites and this installation, and telling other programs what happened."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
    config.add_route("GET /metrics", "/metrics", request_method="GET")
    config.add_view(f"{__name__}.metrics.views.metrics", route_name="GET /metrics")
