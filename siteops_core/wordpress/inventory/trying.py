"""Tries a login and its folder before they are stored."""

from datetime import timedelta

from sqlalchemy import exists, select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Invalid
from siteops_core.base.schemas import Done, OptionalId, Reply
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.models import Lane, WorkerPresence
from siteops_core.jobs.operations import operation
from siteops_core.jobs.results import result_of
from siteops_core.jobs.work import Work
from siteops_core.sdk import Step, StepFailed
from siteops_core.sites.details import known_key
from siteops_core.sites.fields import SiteName, Slug
from siteops_core.sites.lifecycle import require_free_slug
from siteops_core.sites.models import DEFAULT_QUEUE, Environment, Site
from siteops_core.sites.schemas import Connection
from siteops_core.wordpress.inventory.checksums import checksum_lists
from siteops_core.wordpress.inventory.collector import collect

WORKER_SEEN_WITHIN = timedelta(minutes=5)
FIELD_OF = {
    Step.NAME_LOOKUP: "address",
    Step.PORT: "port",
    Step.HOST_KEY: "address",
    Step.LOGIN: "username",
    Step.PHP: "php_path",
}


class ConnectionTrial(Connection):
    name: SiteName | None = None
    site: Slug | None = None
    """The slug that a new site is to get. It must be free."""
    key: OptionalId = None
    """By default the main key."""
    account_id: OptionalId = None
    """This and `customer_id` choose the jump host."""
    customer_id: OptionalId = None
    environment_id: OptionalId = None
    """The environment whose login this is to replace. Its jump host and its pinned host key hold."""


class FailedStep(Reply):
    step: Step
    message: str


@endpoint("POST", "/connection-checks", needs=Right.ADMIN, calls_out=True, logged=False)
def check_connection(ctx: Context, body: ConnectionTrial) -> Done:
    """Have a worker log in and read the WordPress there, and store nothing. A refusal names the step that failed."""
    if body.site:
        require_free_slug(ctx, body.site)
    known_key(ctx, body.key)
    is_present = (WorkerPresence.queue == DEFAULT_QUEUE) & (WorkerPresence.seen_at > now() - WORKER_SEEN_WITHIN)
    if not ctx.db.scalar(select(exists().where(is_present))):
        raise Conflict("No worker is running, so the connection cannot be checked.", code="no_worker")
    if failed := result_of(ctx, try_connection, body, None):
        raise Invalid(FIELD_OF.get(failed.step, "home_directory"), failed.message, code="connection_failed")
    return Done()


@operation("try-connection", lane=Lane.LOOKUP, locks=(), repeatable=True)
def try_connection(work: Work, trial: ConnectionTrial) -> FailedStep | None:
    with work.reading() as ctx:
        stored = ctx.db.get(Environment, trial.environment_id or 0)
        pinned = stored.host_key if stored and (stored.address, stored.port) == (trial.address, trial.port) else ""
    site = Site(provider="ssh", key_id=trial.key, account_id=trial.account_id or 0, customer_id=trial.customer_id)
    unsaved = Environment(
        **trial.model_dump(include=set(Connection.model_fields)),
        environment_id=trial.environment_id or 0,
        site=site,
        host_key=pinned,
        login_is_trusted=True,
    )
    try:
        collect(work.connect(unsaved), work.installation.part(checksum_lists))
    except StepFailed as failure:
        return FailedStep(step=failure.step, message=str(failure))
    return None
