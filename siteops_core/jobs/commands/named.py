"""The named commands of `POST /sites/cli`. Each is declared by the feature that does the work."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, Literal

from pydantic import ValidationError, create_model

from siteops_core.base.caller import scope_of
from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare, parameter_types
from siteops_core.base.errors import BadRequest, Forbidden, invalid_input
from siteops_core.base.installation import Installation
from siteops_core.base.known_fields import FromClient, field_names, refuse_unknown
from siteops_core.base.web.admission import require_scope
from siteops_core.jobs.commands.recording import record_run
from siteops_core.jobs.commands.schemas import CommandCall
from siteops_core.jobs.models import Job
from siteops_core.sites.models import Environment

COMMON_FIELDS = ("value", "commit", "hash", "version", "addon_type", "filters", "arguments")
"""Clients send these with every command, empty where it has no use for them."""


@dataclass(frozen=True)
class SiteCommand:
    name: str
    function: Callable[..., Job]
    raw: bool
    admin_only: bool
    never_waits: bool

    @property
    def has_own_trial(self) -> bool:
        model = parameter_types(self.function).get("inputs")
        return bool(model and "dry_run" in field_names(model))

    def start(self, ctx: Context, targets: Sequence[Environment], fields: Mapping[str, Any]) -> Job:
        require_scope(ctx.caller, scope_of(self.function.__module__))
        model = parameter_types(self.function).get("inputs")
        known = field_names(model) if model else frozenset[str]()
        fields = {name: value for name, value in fields.items() if value or name in known or name not in COMMON_FIELDS}
        refuse_unknown(fields.keys() - known, known | field_names(CommandCall) - fields.keys())
        try:
            inputs = [model.model_validate(fields, context=FromClient())] if model else []
        except ValidationError as error:
            raise invalid_input(error) from None
        job = self.function(ctx, targets, *inputs)
        recipe = {"recipe_id": inputs[0].value} if self.name == "recipe" else {}
        record_run(ctx, job, targets, self.name, command=self.name, **recipe)
        return job


def site_command(
    name: str, *, raw: bool = False, admin_only: bool = False, never_waits: bool = False
) -> Callable[[Function], Function]:
    """Declare `function(ctx, targets[, inputs]) -> Job`, where `inputs` is a model of the request's other fields.

    A `raw` command that is waited for replies with its output alone. One that `never_waits` always gives a token.
    """
    return lambda function: declare(function, name, SiteCommand(name, function, raw, admin_only, never_waits))


def command_named(ctx: Context, name: str) -> SiteCommand:
    command = ctx.installation.declared.find(SiteCommand, name)
    if command is None:
        known = ", ".join(sorted(each.name for each in ctx.installation.declared.all(SiteCommand)))
        raise BadRequest("Unknown command", code="invalid_command", errors=[f"command: must be one of {known}"])
    if command.admin_only and not ctx.caller.is_admin:
        raise Forbidden(f"Only an administrator may run {name}.", code="rest_forbidden")
    return command


def bodies_of_commands(installation: Installation) -> Any:
    """For the OpenAPI document: one model for each command."""
    models = []
    for command in sorted(installation.declared.all(SiteCommand), key=lambda each: each.name):
        inputs = parameter_types(command.function).get("inputs")
        name = "".join(map(str.capitalize, re.split("[^a-z0-9]+", command.name.lower())))
        fields: dict[str, Any] = {"command": Literal[command.name]}
        bases = (CommandCall, inputs) if inputs else CommandCall
        models.append(create_model(f"{name}Command", __base__=bases, __doc__=command.function.__doc__, **fields))
    return reduce(or_, models)
