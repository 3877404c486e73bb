"""The kinds of code that a WordPress is made of."""

from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema


class ComponentType(StrEnum):
    CORE = "core"
    PLUGIN = "plugin"
    THEME = "theme"
    MU_PLUGIN = "mu-plugin"
    FILE = "file"

    @property
    def plural(self) -> str:
        return f"{self}s"


UPDATABLE = (ComponentType.CORE, ComponentType.PLUGIN, ComponentType.THEME)
LISTED = {each.plural: each for each in (ComponentType.PLUGIN, ComponentType.THEME)}
"""Those that an environment has a list of, by the name of the list."""


def _spelled(words: dict[str, ComponentType]) -> BeforeValidator:
    def read(value: object) -> ComponentType:
        if (kind := value if isinstance(value, ComponentType) else words.get(str(value))) in words.values():
            return ComponentType(str(kind))
        raise ValueError(f"must be one of {', '.join(words)}")

    return BeforeValidator(read)


UpdatableType = Annotated[
    ComponentType,
    _spelled({each.value: each for each in UPDATABLE}),
    WithJsonSchema({"type": "string", "enum": [each.value for each in UPDATABLE]}),
]
ListedType = Annotated[
    ComponentType,
    _spelled(LISTED),
    PlainSerializer(lambda kind: kind.plural, return_type=str),
    WithJsonSchema({"type": "string", "enum": list(LISTED)}),
]
