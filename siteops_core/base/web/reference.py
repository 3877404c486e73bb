"""The OpenAPI document as one page for people, which loads nothing from elsewhere."""

from collections import defaultdict
from typing import Any

from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.templates import render
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.openapi import openapi_document
from siteops_core.base.web.replies import html_page


@endpoint("GET", "/reference", needs=Right.PUBLIC, media_type="text/html")
def get_reference(ctx: Context) -> Response:
    """This API as a page to browse."""
    document = ctx.installation.part(openapi_document)
    areas: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            areas[operation["tags"][0]].append({"method": method.upper(), "path": path, **operation})
    return html_page(render("base/web/reference.html", document=document, areas=sorted(areas.items())))
