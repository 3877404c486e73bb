"""Prometheus metrics, at /metrics beside the API root."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
    config.add_route("GET /metrics", "/metrics", request_method="GET")
    config.add_view(f"{__name__}.views.metrics", route_name="GET /metrics")
