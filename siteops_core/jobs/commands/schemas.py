from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, ConfigDict, Field, model_validator

from siteops_core.base.schemas import BlankIsEmptyList, Flag, Id, Ids, Input, OneOrMany, OptionalId, Reply, Text
from siteops_core.jobs.schemas import Waitable
from siteops_core.sites.replies import Target
from siteops_core.sites.selector import Selector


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


class Choosing(Input):
    """The base of a body whose targets are named in `environments`, or described in `select`."""

    environments: Targets | None = None
    select: Selector | None = None

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if self.environments and self.select:
            raise ValueError("takes environments or select, not both")
        return self


class Targeted(Choosing):
    dry_run: Flag = False
    """Only list the targets."""


class DryRun(Reply):
    dry_run: Literal[True] = True
    targets: list[Target]


class Chosen(DryRun):
    unserved_queues: list[str]
    """Their queues for which no worker is running, so that a job would wait."""


class CodeRun(Targeted, Waitable):
    code: Script = ""
    """Shell code. It runs in each environment's home folder, with the site's variables."""


class CommandCall(Waitable):
    """A command may take further fields, such as `value`."""

    model_config = ConfigDict(extra="allow")

    command: Text
    post_id: Annotated[Ids, BeforeValidator(OneOrMany.func, json_schema_input_type=Id | list[Id])] | None = None
    """One site id, or a list."""
    select: Selector | None = None
    """In place of `post_id`."""
    dry_run: Flag = False
    """Only list the targets. With `post_id`, a copy to or from staging instead reports what it would replace."""
    environment: Text = ""
    """Production (the default), Staging or Both."""
    background: Flag = False


class ToolRun(Targeted, Waitable):
    tool: Text = ""
    params: Annotated[dict[str, Any], BeforeValidator(lambda value: value or {})] = {}
    """`business_name` and `business_link` for deactivate, `www` for apply-https, `domain` for launch."""


class CodeValue(Input):
    value: Code


class ManageArguments(Input):
    value: Literal["command"]
    input: Code


class Manage(Input):
    arguments: ManageArguments
