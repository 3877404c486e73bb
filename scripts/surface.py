"""Usage: python scripts/surface.py

Adds what is new to the record of the public surface. Programs depend on what is there, so an entry may go only once
CHANGELOG.md names it in backticks: the route, command or class, and the field, option or member if only that went.
"""

import importlib
import inspect
import json
import pkgutil
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from siteops_core import sdk
from siteops_core.app import App
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import RecurringTask
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.web.openapi import openapi_document
from siteops_core.cli import main
from siteops_core.cli.groups import load_server_commands
from siteops_core.jobs.commands.named import SiteCommand
from siteops_core.sdk import hooks, testing
from siteops_core.sites.ingest.commands import IngestCommand

RECORD = Path(__file__).parents[1] / "tests" / "compatibility" / "surface.json"
CHANGELOG = Path(__file__).parents[1] / "CHANGELOG.md"
DEMAND = "!"
"""Marks what a caller must give. Any other entry is an offer. Offers may be added, and demands may be dropped."""
LISTS = ("settings", "ingest commands", "site commands", "recurring tasks")
Surface = dict[str, list[str]]
Schema = dict[str, Any]


def fields(schema: Schema, known: Schema, path: str, *, demands: bool, within: tuple[str, ...] = ()) -> Iterator[str]:
    """The path and type of each value that the schema describes."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        if name not in within:
            yield from fields(known[name], known, path, demands=demands, within=(*within, name))
        return
    if schema.get("type") not in (None, "null", "object", "array"):
        yield f"{path}:{schema['type']}"
    ways = [
        set(fields(each, known, path, demands=demands, within=within))
        for key in ("anyOf", "oneOf", "allOf")
        for each in schema.get(key, ())
    ]
    for entry in set().union(*ways):  # What only some of the alternatives demand is no demand.
        if not entry.startswith(DEMAND) or all(entry in way for way in ways):
            yield entry
    inner = [(f"{path}.{name}", each) for name, each in schema.get("properties", {}).items()]
    inner += [(path + mark, schema.get(key)) for key, mark in (("items", "[]"), ("additionalProperties", ".*"))]
    for place, each in inner:
        if isinstance(each, dict):
            yield from list(fields(each, known, place, demands=demands, within=within)) or [place] * (place != path)
    if demands:
        yield from (f"{path}={value}" for value in schema.get("enum", ()))
        yield from (f"{DEMAND}{path}.{name}" for name in schema.get("required", ()) if path == "body")


def routes(installation: Installation) -> Iterator[tuple[str, list[str]]]:
    document = openapi_document(installation)
    known = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            found = []
            for each in (each for each in operation.get("parameters", ()) if each["in"] == "query"):
                found += fields(each["schema"], known, f"query.{each['name']}", demands=True)
                found += [f"{DEMAND}query.{each['name']}"] * each.get("required", False)
            for media in operation.get("requestBody", {}).get("content", {}).values():
                found += fields(media.get("schema", {}), known, "body", demands=True)
            for media in operation["responses"].get("200", {}).get("content", {}).values():
                found += fields(media.get("schema", {}), known, "", demands=False)
            yield f"{method.upper()} {path}", found


def commands(command: click.Command, path: str) -> Iterator[tuple[str, list[str]]]:
    load_server_commands()
    needed = [DEMAND + each.opts[0] for each in command.params if each.required]
    yield path, [*(name for each in command.params for name in (*each.opts, *each.secondary_opts)), *needed]
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{path} {name}")


def members(name: str, value: Any) -> Iterator[tuple[str, list[str]]]:
    """A class or function, with its arguments, fields and methods."""
    found = []
    if inspect.isfunction(value):
        given = [each for each in inspect.signature(value).parameters.values() if "VAR" not in each.kind.name]
        for place, each in enumerate(given):
            found.append(each.name if each.kind is each.KEYWORD_ONLY else f"{place}:{each.name}")
            is_a_hooks = name.startswith("sdk.hooks.") and each.name == "siteops"  # A plugin takes it if it likes.
            found += [DEMAND + each.name] * (each.default is each.empty and not is_a_hooks)
    elif inspect.isclass(value):
        ours = [base for base in reversed(value.__mro__) if base.__module__.startswith(sdk.__name__)]
        found += [f"({base.__name__})" for base in ours[:-1] if hasattr(sdk, base.__name__)]
        own = {*vars(value), *inspect.get_annotations(value)}
        found += [each for each in own if not each.startswith(("_", "model_"))]
        found += [DEMAND + each for each, field in getattr(value, "model_fields", {}).items() if field.is_required()]
        for each in own:
            method = getattr(value, each, None)
            is_public = not each.startswith("_") or each == "__init__"
            if is_public and inspect.isfunction(method) and not issubclass(value, dict):
                yield from members(f"{name}.{each}", method)
    yield name, found


def kit_names(name: str) -> list[str]:
    module = importlib.import_module(f"{testing.__name__}.{name}")
    own = (each for each, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__)
    return [each for each in own if not each.startswith("_")]


def surface() -> Surface:
    with tempfile.TemporaryDirectory() as folder:
        installation = App({"data_dir": folder}).installation
    exported = {name: value for name, value in vars(sdk).items() if name[0] != "_" and not inspect.ismodule(value)}
    exported["hooks"] = hooks.Hooks
    kits = [each.name for each in pkgutil.iter_modules(testing.__path__)]
    parts = [
        *routes(installation),
        *commands(main, "siteops"),
        *(part for name, value in exported.items() for part in members(f"sdk.{name}", value)),
        *((f"sdk.testing.{name}", kit_names(name)) for name in kits),
        ("settings", [name for group in SettingsGroup.__subclasses__() for name in group.model_fields]),
        ("ingest commands", installation.declared.names(IngestCommand)),
        ("site commands", installation.declared.names(SiteCommand)),
        ("recurring tasks", installation.declared.names(RecurringTask)),
    ]
    return {name: sorted(set(entries)) for name, entries in sorted(parts)}


def breaks(recorded: Surface, present: Surface, changelog: str = "") -> list[str]:
    named = set(re.findall(r"`([^`]+)`", " ".join(changelog.split())))

    def is_announced(name: str, entry: str) -> bool:
        return (name in named or name in LISTS) and not named.isdisjoint(re.split(r"[.:=!\[\]]", entry))

    found = [f"{name} is gone" for name in recorded.keys() - present.keys() - named]
    for name in recorded.keys() & present.keys():
        before, after = set(recorded[name]), set(present[name])
        changed = {each for each in before ^ after if not is_announced(name, each)}
        found += [f"{name} has lost {each}" for each in changed & before if not each.startswith(DEMAND)]
        found += [f"{name} now needs {each[1:]}" for each in changed & after if each.startswith(DEMAND)]
    return sorted(found)


def recorded() -> Surface:
    return {name: entries.split("  ") if entries else [] for name, entries in json.loads(RECORD.read_text()).items()}


if __name__ == "__main__":
    present = surface()
    if broken := breaks(recorded(), present, CHANGELOG.read_text()):
        sys.exit("\n".join(broken))
    RECORD.write_text(json.dumps({name: "  ".join(entries) for name, entries in present.items()}, indent=0) + "\n")
