"""What is vulnerable, tampered with or taken over, and what has been audited."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
    config.add_route("GET /reports/{report_path}", "/reports/{report_path:[a-z0-9.-]+}", request_method="GET")
    config.add_view(f"{__name__}.site_audits.publishing.serve_report", route_name="GET /reports/{report_path}")
