"""Audits of one site: from a customer's request, through findings, to a published report."""

from pyramid.config import Configurator

from siteops_core.site_audits.publishing import serve_report


def includeme(config: Configurator) -> None:
    config.add_route("GET /reports/{report_path}", "/reports/{report_path:[a-z0-9.-]+}", request_method="GET")
    config.add_view(serve_report, route_name="GET /reports/{report_path}")
    config.scan()
