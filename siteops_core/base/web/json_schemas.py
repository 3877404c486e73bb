"""How models appear in the OpenAPI document."""

import ast
import inspect
import itertools
import sys
from functools import cache

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema, WithDefaultSchema


class Schemas(GenerateJsonSchema):
    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        """Generators make a field with a default required, or send the default and so overwrite a stored value."""
        described = super().default_schema(schema)
        if (default := described.pop("default", None)) not in (None, "", [], {}) and self.mode == "validation":
            described["x-default"] = default
        return described

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        """pydantic can read the fields' docstrings too, but does so at import, which slows every command's start."""
        described = super().model_schema(schema)
        model: type[BaseModel] = schema["cls"]
        for base in reversed(model.__mro__):
            for name, text in field_docstrings(base).items():
                field = model.model_fields.get(name)
                if field and (shown := described.get("properties", {}).get(field.alias or name)) is not None:
                    shown["description"] = text
        return described


def field_docstrings(kind: type) -> dict[str, str]:
    return _docstrings(kind.__module__).get(kind.__name__, {})


@cache
def _docstrings(module: str) -> dict[str, dict[str, str]]:
    """By class and field."""
    if not module.startswith("siteops_core."):
        return {}
    classes = (each for each in ast.parse(inspect.getsource(sys.modules[module])).body if type(each) is ast.ClassDef)
    return {each.name: dict(filter(None, map(_documented, itertools.pairwise(each.body)))) for each in classes}


def _documented(statements: tuple[ast.stmt, ast.stmt]) -> tuple[str, str] | None:
    match statements:
        case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
            return name, inspect.cleandoc(text)
    return None
