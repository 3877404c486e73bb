"""The dashboard at `/`: static files that use the public API as any client does."""

from pyramid.config import Configurator

from siteops_core.dashboard.serving import A_YEAR, STATIC, assets_folder, show_dashboard


def includeme(config: Configurator) -> None:
    config.add_route("GET /", "/", request_method="GET")
    config.add_view(show_dashboard, route_name="GET /")
    config.add_static_view(assets_folder(), str(STATIC), cache_max_age=A_YEAR)
