"""Writes the package that a new provider plugin starts from."""

import inspect
import keyword
import re
from importlib.util import find_spec
from pathlib import Path

from siteops_core import sdk
from siteops_core.base.errors import Conflict, Invalid
from siteops_core.base.templates import render
from siteops_core.providers.registry import SLUG, class_name
from siteops_core.sdk import Driver

FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "driver.py": "siteops_providers/{slug}/__init__.py",
    "test_driver.py": "tests/test_{slug}.py",
}


def sdk_kinds() -> dict[str, type[Driver]]:
    exported = (each for each in vars(sdk).values() if isinstance(each, type) and issubclass(each, Driver))
    return {vars(each)["kind"]: each for each in exported if "kind" in vars(each)}


def generate_package(parent: Path, given_slug: str, kind_name: str) -> Path:
    slug, kinds = given_slug.replace("-", "_"), sdk_kinds()
    if not SLUG.fullmatch(slug) or keyword.iskeyword(slug) or keyword.iskeyword(class_name(slug)):
        raise Invalid("SLUG", "must be lower-case letters, digits and underscores, and no Python keyword")
    if find_spec(f"siteops_providers.{slug}"):
        raise Invalid("SLUG", f"{slug} is taken by an installed driver")
    if (kind := kinds.get(kind_name.lower().replace("-", "_"))) is None:
        raise Invalid("--kind", f"must be one of {', '.join(sorted(kinds))}")
    folder = parent / f"siteops-provider-{given_slug}"
    if folder.exists():
        raise Conflict(f"{folder} already exists.")

    values = {
        "slug": slug,
        "name": class_name(slug),
        "kind": kind.kinds()[0],
        "base": kind.__name__,
        "contract": f"{kind.__name__}Contract",
        "abilities": _abilities(kind),
    }
    for template, path in FILES.items():
        file = folder / path.format(slug=slug)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(render(f"cli/scaffold/{template}.jinja", **values).rstrip() + "\n")
    return folder


def _abilities(kind: type[Driver]) -> list[tuple[str, str]]:
    """Each one's signature and docstring, in the kind's own order."""
    return [
        (name + re.sub(r"\b(?:[a-z_]+\.)+(?=\w)", "", str(inspect.signature(method))), inspect.getdoc(method) or "")
        for base in reversed(kind.__mro__[: kind.__mro__.index(Driver)])
        for name, method in vars(base).items()
        if hasattr(method, "is_ability")
    ]
