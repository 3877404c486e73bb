"""Renders the templates that lie beside the code that uses them. In HTML every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

_templates = Environment(
    loader=PackageLoader("siteops_core", "."),
    autoescape=select_autoescape(["html", "svg"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(path: str, /, **values: object) -> str:
    """`path` starts inside `siteops_core`."""
    return _templates.get_template(path).render(values)
