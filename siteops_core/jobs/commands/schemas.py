from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, ConfigDict, Field, model_validator

from siteops_core.base.schemas import BlankIsEmptyList, Flag, Ids, Input, OneOrMany, OptionalId, Text
from siteops_core.jobs.schemas import Waitable


def _not_blank(code: str) -> str:
    if not code.strip():
        raise ValueError("must not be empty")
    return code


Script = Annotated[str, Field(max_length=1_000_000)]
Code = Annotated[Script, AfterValidator(_not_blank)]


class TargetChoice(Input):
    """An environment id, by itself or as `environment_id`, or else a site id and an environment's name."""

    ignored = ("name", "home_url")

    environment_id: OptionalId = Field(default=None, validation_alias=AliasChoices("environment_id", "enviroment_id"))
    site_id: OptionalId = None
    environment: Text = ""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if not (self.environment_id or self.site_id):
            raise ValueError("needs environment_id, or site_id and environment")
        return self


def _as_choice(value: Any) -> Any:
    return value if isinstance(value, dict) else {"environment_id": value}


Targets = Annotated[
    list[Annotated[TargetChoice, BeforeValidator(_as_choice, json_schema_input_type=TargetChoice | int)]],
    Field(max_length=30_000),
    BlankIsEmptyList,
]


class CodeRun(Waitable):
    code: Script = ""
    """Shell code. It runs in each environment's home folder, with the site's variables."""
    environments: Targets = []


class CommandCall(Waitable):
    """A command may take further fields, such as `value`."""

    model_config = ConfigDict(extra="allow")

    command: Text
    post_id: Annotated[Ids, OneOrMany]
    """One site id, or a list."""
    environment: Text = ""
    """Production (the default), Staging or Both."""
    background: Flag = False


class ToolRun(Waitable):
    tool: Text = ""
    environments: Targets = []
    params: Annotated[dict[str, Any], BeforeValidator(lambda value: value or {})] = {}
    """`business_name` and `business_link` for deactivate, `www` for apply-https, `domain` for launch."""


class CodeValue(Input):
    value: Code


class ManageArguments(Input):
    value: Literal["command"]
    input: Code


class Manage(Input):
    arguments: ManageArguments
