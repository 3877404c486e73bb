"""Makes an endpoint of a plugin's route, so that access, validation, logging and the OpenAPI document are ours."""

import inspect
import re
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict

from siteops_core import sdk
from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.web.endpoints import PLACEHOLDER, Endpoint, Finder, Trait, endpoint_for
from siteops_core.plugins.fleet import Fleet, environment_value, site_value
from siteops_core.sites.models import Environment, Site

RECORDS = {"site_id": ("site", Site), "environment_id": ("environment", Environment)}
_OURS = {"ctx", "site", "body", "query"}


def endpoint_of(installation: Installation, plugin: str, route: sdk.Route) -> Endpoint:
    names = _placeholders(installation, route)
    path, reads = f"/plugins/{plugin}{route.path}", route.method == "GET"
    takes: dict[str, Any] = {"ctx": Context} | dict(RECORDS.get(name, (name, str)) for name in names)
    if route.Input:
        takes["query" if reads else "body"] = _strict(route.Input)

    def view(ctx: Context, site: Site | None = None, environment: Environment | None = None, **given: Any) -> Any:
        site = site or (environment.site if environment else None)
        call = sdk.Call(
            siteops=Fleet(installation, plugin, ctx.caller, may_write=not reads),
            user_id=ctx.caller.user_id,
            site=site_value(site) if site else None,
            environment=environment_value(environment) if environment else None,
            input=given.pop("query" if reads else "body", None),
            path=given,
        )
        ctx.call_out()
        try:
            reply = route.run(call)
        except sdk.Refusal as refusal:
            raise Problem(str(refusal), code=refusal.code, status=max(refusal.status, 400)) from None
        return {"success": True} if reply is None else reply

    returns = get_type_hints(route.run).get("return", Any) if inspect.isroutine(route.run) else Any
    view.__name__ = re.sub(r"\W+", "_", f"{route.method.lower()} {plugin}{route.path}").strip("_")
    view.__doc__ = inspect.getdoc(route.run)
    view.__annotations__ = takes | {"return": Any if returns is type(None) else returns}
    parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in takes]
    view.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    traits = Trait.LOOKS if reads else Trait.NONE
    declared = endpoint_for(view, route.method, path, needs=Right(route.needs), calls_out=True, traits=traits)
    for adapter in filter(None, (declared.reply, *declared.inputs.values())):
        adapter.json_schema()  # A type that cannot be described must skip the plugin, and not break the document.
    return declared


def _placeholders(installation: Installation, route: sdk.Route) -> list[str]:
    if route.method not in ("GET", "POST", "PUT", "DELETE") or route.needs not in ("admin", "staff", "sites"):
        raise ValueError(f"{route.path} has a method or a `needs` that a route cannot have.")
    if not re.fullmatch(r"(/([\w.-]+|\{[a-z]\w*\}))+", route.path, re.ASCII):
        raise ValueError(f"{route.path} is no path such as /sites/{{site_id}}/score.")
    names: list[str] = PLACEHOLDER.findall(route.path)
    for name in set(names) - RECORDS.keys():
        if name in _OURS or name.endswith("_id") or name in installation.declared.names(Finder):
            raise ValueError(
                f"{route.path}: the name {{{name}}} is reserved. Only site_id and environment_id end in _id."
            )
    return names


def _strict(model: type[BaseModel]) -> type[BaseModel]:
    config = ConfigDict(extra=model.model_config.get("extra") or "forbid")
    return type(model.__name__, (model,), {"model_config": config, "__module__": model.__module__})
