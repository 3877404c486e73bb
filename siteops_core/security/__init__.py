"""What is vulnerable, tampered with or taken over, and what has been audited."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
    config.add_route("GET /reports/{report_path}", "/reports/{report_path:[a-z0-9.-]+}", request_method="GET")
    config.add_view(f"{__name__}.site_audits.publishing.serve_report", route_name="GET /reports/{report_path}")
