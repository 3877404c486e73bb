"""The dashboard at `/`: static files that use the public API as any client does."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan
from siteops_core.dashboard.serving import (
    A_YEAR,
    STATIC,
    assets_folder,
    show_card_form,
    show_dashboard,
    show_preview_frame,
)


def includeme(config: Configurator) -> None:
    scan(config, __name__)
    for path, view in (("/", show_dashboard), ("/card", show_card_form), ("/preview", show_preview_frame)):
        config.add_route(f"GET {path}", path, request_method="GET")
        config.add_view(view, route_name=f"GET {path}")
    config.add_static_view(assets_folder(), str(STATIC), cache_max_age=A_YEAR)
