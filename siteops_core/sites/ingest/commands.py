"""Declares ingest commands, and carries one out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import ConfigDict, ValidationError

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare, parameter_types
from siteops_core.base.errors import BadRequest, Forbidden, Invalid, NotFound, invalid_input
from siteops_core.base.schemas import Input, Reply
from siteops_core.base.web.endpoints import Finder, Lookup


class Answer(Reply):
    """Each command adds its own fields."""

    model_config = ConfigDict(extra="allow")

    response: str


class Data(Input):
    """The base of a command's `data`. A field that the command does not know is ignored, and named in the answer."""

    model_config = ConfigDict(extra="allow")

    def sent_values(self) -> dict[str, Any]:
        return {name: value for name, value in self.sent().items() if value is not None}


Posted = Annotated[dict[str, Any], "the whole post, as it was sent"]


@dataclass(frozen=True)
class IngestCommand:
    handle: Callable[..., Answer]
    parameters: dict[str, Any]
    ignores_site: bool


def ingest_command(name: str, *, ignores_site: bool = False) -> Callable[[Function], Function]:
    """Declare a command of `POST /api`. With `ignores_site` it works even when `site_id` names no site.

    After `ctx`, the function takes any of these by name: `site` (as `Site`, or `Site | None` if the post may leave it
    out), `data` (a model of the post's `data`), `top` (a model of the post's own fields) and `posted`.
    """
    return lambda function: declare(function, name, IngestCommand(function, parameter_types(function), ignores_site))


def carry_out(ctx: Context, posted: dict[str, Any]) -> Answer:
    """`ctx` must have taken the write lock before it read any row."""
    name = posted.get("command")
    if not isinstance(name, str):
        raise Invalid("command", "must be a string", code="invalid_command")
    command = ctx.installation.declared.find(IngestCommand, name)
    site = None if command and command.ignores_site else _site(ctx, posted.get("site_id"))
    if command is None:
        raise BadRequest(f"Unknown command: {name[:100]}", code="invalid_command")
    given = {"ctx": ctx, "site": site, "posted": posted, **_validated(command, posted)}
    if site is None and isinstance(command.parameters.get("site"), type):
        raise Invalid("site_id", f"is required for {name}", code="rest_missing_callback_param")
    answer = command.handle(**{name: given[name] for name in command.parameters})
    if ignored := sorted(getattr(given.get("data"), "model_extra", None) or ()):
        note = f"{answer.response} Ignored unknown fields: {', '.join(ignored)}."
        return answer.model_copy(update={"response": note, "ignored": ignored})
    return answer


def _validated(command: IngestCommand, posted: dict[str, Any]) -> dict[str, Any]:
    sources = {"top": posted, "data": posted.get("data") or {}}
    if "data" in command.parameters and not isinstance(sources["data"], dict):
        raise Invalid("data", "must be an object")
    try:
        return {
            name: kind.model_validate(sources[name]) for name, kind in command.parameters.items() if name in sources
        }
    except ValidationError as error:
        raise invalid_input(error) from None


def _site(ctx: Context, site_id: object) -> object:
    """Sites declare commands of their own, so they are found as a path's `{site_id}` is, with no import."""
    finder = ctx.installation.declared.find(Finder, "site_id")
    if finder is None or site_id in (None, "", 0, "0"):
        return None
    try:
        return finder.find(ctx, Lookup(Right.SITES, "command_invalid", str(site_id).strip()))
    except Forbidden:
        raise NotFound(f"Invalid Command for {str(site_id)[:100]}", code="command_invalid") from None
