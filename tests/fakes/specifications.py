"""Holds what a driver sent to its fake against the vendor's own specification.

The specifications are the vendors', and no part of this project. `VENDOR_SPECS` names a folder that has them, as
`SLUG.openapi.json` or, for Google, `SLUG.discovery.json`.
"""

import json
import os
import re
import warnings
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from openapi_schema_validator import OAS30Validator, OAS31Validator

FOLDER = os.environ.get("VENDOR_SPECS")
# Mailgun's file calls these required, and in the same line says what leaving them out does.
OPTIONAL_IN_FACT = {("mail_a", "page"), ("mail_a", "term")}
# It leaves these out, though its replies are paged by them.
UNLISTED = {"mail_a": ("address", "pagination")}


@cache
def document_of(slug):
    if (file := Path(FOLDER, f"{slug}.openapi.json")).exists():
        # Constellix's alternatives overlap, so that no record at all would match exactly one.
        return json.loads(file.read_text().replace('"oneOf"', '"anyOf"'))
    return _from_discovery(json.loads(Path(FOLDER, f"{slug}.discovery.json").read_text()))


def faults_in(slug, call):
    document = document_of(slug)
    fitting = (path for path in document["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), call.path))
    if (path := min(fitting, key=lambda path: path.count("{"), default=None)) is None:
        warnings.warn(f"The specification of {slug} has no {call.path}, so it was not checked.", stacklevel=1)
        return []
    item = document["paths"][path]
    if (operation := item.get(call.method.lower())) is None:
        return [f"{call.method} {path} does not exist"]
    faults = ["it is deprecated"] * bool(operation.get("deprecated"))
    parameters = [_resolved(document, each) for each in (*item.get("parameters", ()), *operation.get("parameters", ()))]
    in_query = [each for each in parameters if each["in"] == "query"]
    query = {
        "properties": {each["name"]: each.get("schema", {}) for each in in_query},
        "required": [
            each["name"] for each in in_query if each.get("required") and (slug, each["name"]) not in OPTIONAL_IN_FACT
        ],
    }
    faults += _check_fields(document, query, urlsplit(call.target).query)
    body = _resolved(document, operation.get("requestBody", {}))
    schema = _resolved(document, next(iter(body.get("content", {}).values()), {}).get("schema", {}))
    if call.body.startswith(b"{"):
        faults += _check(document, schema, json.loads(call.body))
    elif call.body or body.get("required"):
        faults += _check_fields(document, schema, call.body.decode())
    excused = tuple(f"('{name}' was unexpected)" for name in UNLISTED.get(slug, ()))
    return [f"{call.method} {path}: {fault}" for fault in faults if not fault.endswith(excused)]


def _check_fields(document, schema, encoded):
    """In a query or a form every value is text."""

    def typed(field, texts):
        field = _resolved(document, field)
        if field.get("type") == "array":
            return [typed(field.get("items", {}), [text]) for text in texts]
        is_literal = field.get("type") in ("integer", "number", "boolean")
        return json.loads(texts[-1]) if is_literal and re.fullmatch(r"\d+|true|false", texts[-1]) else texts[-1]

    known = schema.get("properties", {})
    return _check(
        document, schema, {name: typed(known.get(name, {}), texts) for name, texts in parse_qs(encoded).items()}
    )


def _check(document, schema, value):
    validator = OAS30Validator if document["openapi"].startswith("3.0") else OAS31Validator
    closed = {"additionalProperties": False} if "properties" in schema else {}
    whole = {**closed, **schema, "components": document.get("components", {})}
    return [f"{error.json_path}: {error.message[:300]}" for error in validator(whole).iter_errors(value)]


def _resolved(document, node):
    while "$ref" in node:
        names, node = node["$ref"].split("/")[1:], document
        for name in names:
            node = node[name]
    return node


def _from_discovery(discovery):
    def parameter(name, told):
        schema = {key: told[key] for key in ("type", "enum") if key in told}
        schema = {"type": "array", "items": schema} if told.get("repeated") else schema
        return {"name": name, "in": told["location"], "schema": schema}

    paths = {}
    for resource in discovery["resources"].values():
        for method in resource.get("methods", {}).values():
            parameters = [parameter(*each) for each in (discovery["parameters"] | method["parameters"]).items()]
            path = method["path"].removeprefix(discovery["version"])
            paths[path] = {method["httpMethod"].lower(): {"parameters": parameters}}
    return {"openapi": "3.1.0", "paths": paths}
