"""Watching sites and this installation, and telling other programs what happened."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
    config.add_route("GET /metrics", "/metrics", request_method="GET")
    config.add_view(f"{__name__}.metrics.views.metrics", route_name="GET /metrics")
