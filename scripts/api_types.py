"""Usage: python scripts/api_types.py

Writes the OpenAPI document's schemas and routes as TypeScript types, against which `deno check` holds the dashboard.
"""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from siteops_core.app import App
from siteops_core.base.web.openapi import openapi_document

TARGET = Path(__file__).parents[1] / ".types" / "api.d.ts"
SIMPLE = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
Schema = dict[str, Any]


def name_of(reference: str) -> str:
    return re.sub(r"\W", "_", reference.rpartition("/")[2])


def type_of(schema: Schema | bool) -> str:
    if isinstance(schema, bool):
        return "any"
    if "$ref" in schema:
        return name_of(schema["$ref"])
    if "const" in schema or "enum" in schema:
        return " | ".join(json.dumps(each) for each in schema.get("enum") or [schema["const"]])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(dict.fromkeys(map(type_of, choices)))
    if schema.get("type") == "array":
        return f"Array<{type_of(schema.get('items', True))}>"
    if schema.get("type") == "object":
        return object_of(schema)
    return SIMPLE.get(str(schema.get("type")), "any")


def object_of(schema: Schema) -> str:
    if "properties" not in schema:
        return f"{{ [key: string]: {type_of(schema.get('additionalProperties', True))} }}"
    required = schema.get("required", ())
    members = (
        f"{json.dumps(name)}{'' if name in required else '?'}: {type_of(each)}"
        for name, each in schema["properties"].items()
    )
    return f"{{ {'; '.join(members)} }}"


def json_in(part: Schema) -> str:
    content = part.get("content", {}).get("application/json")
    return type_of(content.get("schema", True)) if content else "never"


def route_of(operation: Schema) -> str:
    def parameters(place: str) -> str:
        found = [each for each in operation.get("parameters", ()) if each.get("in") == place]
        required = [each["name"] for each in found if each.get("required")]
        # A path's values become text, so a number does as well as a string.
        types = {each["name"]: True if place == "path" else each["schema"] for each in found}
        return object_of({"properties": types, "required": required})

    reply = next((each for status, each in operation["responses"].items() if status.startswith("2")), {})
    body = json_in(operation.get("requestBody", {}))
    return f"{{ path: {parameters('path')}; query: {parameters('query')}; body: {body}; reply: {json_in(reply)} }}"


def declarations(document: Schema) -> str:
    lines = [
        f"export type {name_of(name)} = {type_of(each)};" for name, each in document["components"]["schemas"].items()
    ]
    routes = [
        f'  "{method.upper()} {path}": {route_of(operation)};'
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    ]
    return "\n".join([*lines, "export interface Routes {", *routes, "}", ""])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        installation = App({"data_dir": folder}).installation
    TARGET.parent.mkdir(exist_ok=True)
    TARGET.write_text(declarations(openapi_document(installation)))
