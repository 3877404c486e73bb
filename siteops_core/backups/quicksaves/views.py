from functools import partial

from pyramid.response import Response

from siteops_core.backups.quicksaves import history, sandboxes
from siteops_core.backups.quicksaves.differences import changed_files, file_diff, question
from siteops_core.backups.quicksaves.rollbacks import start_rollback
from siteops_core.backups.quicksaves.schemas import (
    ArtifactQuery,
    ChangesQuery,
    Comparison,
    FileQuery,
    ListedQuicksave,
    RollbackChoice,
    Sandbox,
    SandboxChoice,
    Search,
    Sighting,
    TokenQuery,
)
from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Content
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import json_reply
from siteops_core.jobs.results import result_of
from siteops_core.jobs.schemas import Queued
from siteops_core.sites.models import Environment

ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
history_endpoint = partial(
    endpoint,
    needs=Right.SITES,
    refusal="token_invalid",
    finds=("site_id", "environment"),
    patterns=dict.fromkeys(("hash", "hash_before", "hash_after"), "[A-Za-z0-9-]+"),
)
"""A route that names its environment in the parameters `site_id` and `environment`."""


@history_endpoint("GET", "/quicksaves")
def list_quicksaves(ctx: Context, environment: Environment) -> list[ListedQuicksave]:
    """An environment's quicksaves, newest first."""
    return history.quicksaves_of(ctx, environment.environment_id)


@history_endpoint("GET", "/quicksaves/search")
def search_quicksaves(ctx: Context, environment: Environment, query: Search) -> list[Sighting]:
    """The quicksaves in which a plugin or theme appeared, changed or went."""
    return history.sightings(ctx, environment.environment_id, query.search)


@history_endpoint("GET", "/quicksaves/{hash}")
def show_quicksave(ctx: Context, environment: Environment, hash: str) -> Comparison:
    """A quicksave's core, themes and plugins, compared with the one before."""
    quicksave = history.find_quicksave(ctx, environment.environment_id, hash)
    return history.compare(history.previous_quicksave(ctx, quicksave), quicksave)


@history_endpoint("GET", "/quicksaves/{hash}/changed", calls_out=True)
def list_quicksave_changes(ctx: Context, environment: Environment, hash: str, query: ChangesQuery) -> Content:
    """The files that a quicksave added, modified or deleted: a letter, a tab and a path on each line."""
    quicksave = history.find_quicksave(ctx, environment.environment_id, hash)
    return Content(content=result_of(ctx, changed_files, question(quicksave, query.match), environment))


@history_endpoint("GET", "/quicksaves/{hash}/filediff", calls_out=True)
def show_quicksave_diff(ctx: Context, environment: Environment, hash: str, query: FileQuery) -> Content:
    """What a quicksave changed in one file, as a unified diff that is escaped for HTML."""
    quicksave = history.find_quicksave(ctx, environment.environment_id, hash)
    return Content(content=result_of(ctx, file_diff, question(quicksave, query.file), environment))


@history_endpoint("POST", "/quicksaves/{hash}/rollback")
def roll_back_to_quicksave(ctx: Context, environment: Environment, hash: str, body: RollbackChoice) -> Queued:
    """Put a plugin, a theme, a file, core or everything back as it was in this quicksave or the one before."""
    return Queued(token=start_rollback(ctx, environment, hash, body).token)


@history_endpoint("POST", "/quicksaves/{hash}/sandbox-token")
def create_sandbox_token(ctx: Context, environment: Environment, hash: str, body: SandboxChoice) -> Sandbox:
    """A link, good for 30 minutes, that opens a quicksave in WordPress Playground."""
    quicksave = history.find_quicksave(ctx, environment.environment_id, hash)
    return sandboxes.open_sandbox(ctx, quicksave, include_database=body.include_database)


@endpoint("GET", "/quicksaves/{hash}/blueprint", needs=Right.PUBLIC, media_type="application/json; charset=utf-8")
def show_sandbox_blueprint(ctx: Context, hash: str, query: TokenQuery) -> Response:
    """The WordPress Playground blueprint of a quicksave. It needs a sandbox token."""
    blueprint = sandboxes.blueprint(ctx, sandboxes.admit(ctx, hash, query.token))
    return json_reply(blueprint.model_dump_json().encode(), headers=ANY_ORIGIN)


@endpoint("GET", "/quicksaves/{hash}/artifact", needs=Right.PUBLIC, calls_out=True, media_type="application/zip")
def download_sandbox_artifact(ctx: Context, hash: str, query: ArtifactQuery) -> Response:
    """A quicksave's plugin or theme as a zip, or the site's database as SQL. It needs a sandbox token."""
    response = sandboxes.artifact(ctx, sandboxes.admit(ctx, hash, query.token), query.type, query.name)
    response.headers.update(ANY_ORIGIN)
    return response
