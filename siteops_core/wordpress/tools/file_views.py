from dataclasses import replace

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.results import result_of
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Environment
from siteops_core.wordpress.tools.file_browser import STATUSES, delete_file, list_folder, view_file
from siteops_core.wordpress.tools.file_schemas import Deleted, FileChoice, FileContent, FileQuery, Listing


@endpoint("GET", "/environment/{environment_id}/files", needs=Right.SITES, calls_out=True)
def browse_files(ctx: Context, environment: Environment, query: FileQuery) -> Listing | FileContent:
    """List a folder, or view a file. Neither `..` nor a link may lead out of the home folder."""
    if query.action == "list":
        return result_of(ctx, list_folder, query.path, environment, statuses=STATUSES)
    content = result_of(ctx, view_file, _required(query.path), environment, statuses=STATUSES)
    _record(ctx, environment, Action.VIEWED, query.path)
    return content


@endpoint("DELETE", "/environment/{environment_id}/files", needs=Right.SITES, calls_out=True)
def delete_site_file(ctx: Context, environment: Environment, body: FileChoice) -> Deleted:
    """Delete one regular file."""
    deleted = result_of(ctx, delete_file, _required(body.path), environment, statuses=STATUSES)
    _record(ctx, environment, Action.DELETED, body.path)
    return deleted


def _required(path: str) -> str:
    if not path:
        raise Invalid("path", "is required", code="rest_missing_callback_param")
    return path


def _record(ctx: Context, environment: Environment, action: Action, path: str) -> None:
    subject = replace(environment.site.subject, entity_type="file")
    said = f"{action.capitalize()} {path} on {environment.label}"
    record(ctx, subject, action, said, path=path, environment=environment.environment)
