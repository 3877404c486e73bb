"""The OpenAPI 3.1 document, written from the endpoint declarations."""

import inspect
import json
import re
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.schemas import Reply, if_given
from siteops_core.base.web.endpoints import Endpoint, endpoint
from siteops_core.base.web.idempotency import HEADER
from siteops_core.base.web.json_schemas import Schemas
from siteops_core.base.web.replies import Paging

Schema = dict[str, Any]
_BY_MODULE = re.compile(r"siteops_(core|providers)(__\w+?){2,}__[A-Z]\w*")


class ErrorData(Reply):
    status: int


class Error(Reply):
    code: str
    message: str
    data: ErrorData
    errors: list[str] | None = if_given()
    """One sentence for each wrong field."""


@endpoint("GET", "/openapi.json", needs=Right.PUBLIC)
def get_openapi_document(ctx: Context) -> dict[str, Any]:
    """This API as an OpenAPI 3.1 document."""
    return ctx.installation.part(openapi_document)


def openapi_document(installation: Installation) -> Schema:
    endpoints = sorted(installation.declared.all(Endpoint), key=lambda each: (each.path, each.method))
    wanted: list[tuple[Any, JsonSchemaMode, TypeAdapter[Any]]] = [("error", "serialization", TypeAdapter(Error))]
    for number, each in enumerate(endpoints):
        if each.reply:
            wanted.append((number, "serialization", each.reply))
        if "body" in each.inputs:
            body = TypeAdapter(each.bodies(installation)) if each.bodies else each.inputs["body"]
            wanted.append((number, "validation", body))
    schemas, shared = TypeAdapter.json_schemas(
        wanted, ref_template="#/components/schemas/{model}", schema_generator=Schemas
    )
    paths: Schema = {}
    for number, each in enumerate(endpoints):
        operation = _operation(each, schemas.get((number, "validation")), schemas.get((number, "serialization")))
        paths.setdefault(each.path, {})[each.method.lower()] = operation
    document = {
        "openapi": "3.1.0",
        "info": {"title": "SiteOps", "version": version("siteops")},
        "servers": [{"url": installation.settings.api_root}],
        "security": [{"basic": []}],
        "tags": [{"name": tag} for tag in sorted({each.scope.value for each in endpoints})],
        "paths": paths,
        "components": {
            # Generators name their types after the titles, and drop those that come twice.
            "schemas": {name: schema | {"title": name} for name, schema in shared["$defs"].items()},
            "securitySchemes": {"basic": {"type": "http", "scheme": "basic"}},
            "responses": {"Error": _content("A refusal or failure.", schemas["error", "serialization"])},
        },
    }
    return dict(json.loads(_BY_MODULE.sub(_by_folder, json.dumps(document))))


def _by_folder(name: re.Match[str]) -> str:
    """Where two classes have one name, pydantic puts each one's whole module before it: `Status` of rollouts."""
    *_, folder, _module, own = name[0].split("__")
    return "".join(map(str.capitalize, folder.split("_"))) + own


def _operation(declared: Endpoint, body: Schema | None, reply: Schema | None) -> Schema:
    summary, _, description = (inspect.getdoc(declared.view) or "").partition("\n")
    operation: Schema = {
        "operationId": declared.view.__name__,
        "summary": summary,
        "description": description.strip(),
        "tags": [declared.scope.value],
        "x-needs": declared.needs.value,
        "parameters": _parameters(declared),
        "responses": {
            str(declared.status): _content("Success.", reply or {}, declared.media_type),
            "default": {"$ref": "#/components/responses/Error"},
        },
    }
    if declared.paged or hasattr(declared.returns, "position"):
        headers = {"X-Total-Count": {"schema": {"type": "integer"}}, "Link": {"schema": {"type": "string"}}}
        operation["responses"][str(declared.status)]["headers"] = headers
    if body is not None:
        operation["requestBody"] = _content("JSON.", body)
    if declared.needs is Right.PUBLIC:
        operation["security"] = []
    return operation


def _content(description: str, schema: Schema, media_type: str = "application/json") -> Schema:
    content = {media_type: {"schema": schema}}
    if media_type != "application/json" and not media_type.startswith("text/"):
        # Generators know a file by this type, and leave out a reply that has only others.
        content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}} | content
    return {"description": description, "content": content}


def _parameters(declared: Endpoint) -> list[Schema]:
    def parameter(name: str, place: str, required: bool) -> Schema:
        is_id = name.endswith("_id") and name not in declared.patterns
        return {"name": name, "in": place, "required": required, "schema": {"type": "integer" if is_id else "string"}}

    in_query = {name: parameter(name, "query", False) for name in declared.finds}
    for model in (TypeAdapter(Paging) if declared.paged else None, declared.inputs.get("query")):
        schema = model.json_schema(schema_generator=Schemas) if model else {}
        for name, field in schema.get("properties", {}).items():
            described = _inlined(field, schema.get("$defs", {}))
            in_query[name] = parameter(name, "query", name in schema.get("required", ())) | {"schema": described}
    version = [parameter("If-Match", "header", False)] if declared.versioned and declared.method != "GET" else []
    once = [parameter(HEADER, "header", False)] if declared.method == "POST" and not declared.only_reads else []
    return [*(parameter(name, "path", True) for name in declared.placeholders), *in_query.values(), *version, *once]


def _inlined(schema: Any, definitions: Schema) -> Any:
    """For a query, which can hold no object."""
    if isinstance(schema, list):
        items = [_inlined(item, definitions) for item in schema]
        return [item for item in items if not (isinstance(item, dict) and item.get("type") == "object")]
    if not isinstance(schema, dict):
        return schema
    referred = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    return {key: _inlined(value, definitions) for key, value in (referred | schema).items() if key != "$ref"}
