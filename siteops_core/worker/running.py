"""One task in the hands of this worker."""

import threading
import time
from typing import Any, Self

import structlog
from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import joinedload

from siteops_core.base.caller import ANONYMOUS, Caller
from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.leases import Lease
from siteops_core.base.text import storable
from siteops_core.jobs import claims
from siteops_core.jobs.claims import Outcome
from siteops_core.jobs.models import JobStatus, Task
from siteops_core.jobs.operations import Operation
from siteops_core.jobs.work import Connect, Work
from siteops_core.organization.users.identity import caller_of
from siteops_core.sdk import Cancelled, ProviderError, SiteError, StepFailed
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site

log = structlog.get_logger()
FINISH_TRIES = 60


class RunningTask:
    def __init__(self, work: Work, arguments: Any, is_allowed: bool, lease: Lease) -> None:
        self.work = work
        self._lease = lease
        self._why_stopped = "its worker was silent for so long that it lost the task"
        self._is_allowed = is_allowed
        self._arguments = arguments
        self._saving = threading.Lock()

    @classmethod
    def claim(cls, lease: Lease, task_id: int, connect: Connect) -> Self | None:
        with lease.installation.writing() as ctx:
            if not lease.take(ctx):
                return None
            if (task := claims.claim(ctx, task_id)) is None:
                lease.release(ctx)
                return None
            caller = caller_of(ctx, task.job.user_id)
            environment = ctx.db.get(Environment, task.environment_id or 0, options=[joinedload(Environment.site)])
            work = Work(lease.installation, task, caller, environment, connect)
            lease.lost = work.cancelled
            return cls(work, task.job.arguments, _is_still_allowed(ctx, caller, task), lease)

    def give_up(self, cause: str) -> None:
        self._why_stopped = cause
        self.work.cancelled.set()

    def run(self) -> None:
        task = self.work.task
        with structlog.contextvars.bound_contextvars(job_id=task.job_id, task_id=task.task_id):
            outcome = self._outcome()
            for _ in range(FINISH_TRIES):
                try:
                    self.save(outcome)
                    break
                except OperationalError:
                    log.exception("a task's outcome could not be saved")
                    time.sleep(1)
            log.info("task", operation=task.job.operation, environment_id=task.environment_id, ok=not outcome.error)

    def save(self, outcome: Outcome | None = None) -> None:
        """Store the output so far, and with an outcome, end the task."""
        with self._saving:
            text, progress = self.work.take_unsaved()
            if not (text or progress or outcome):
                return
            try:
                with self.work.writing() as ctx:
                    if (task := claims.still_held(ctx, self.work.task)) is None:
                        return
                    claims.save_output(ctx, task, text, progress)
                    if outcome and outcome.error_code == "cancelled" and task.job.status is JobStatus.STARTED:
                        claims.interrupt(ctx, task, self._why_stopped)
                    elif outcome:
                        claims.finish(ctx, task, outcome)
                    if outcome:
                        self._lease.release(ctx)
            except OperationalError:
                self.work.put_back(text)
                raise

    def _outcome(self) -> Outcome:
        if not self._is_allowed:
            return Outcome("Not run: whoever started the job no longer has access to this site.", "permission_denied")
        name = self.work.task.job.operation
        operation: Operation[Any, Any] | None = self.work.installation.declared.find(Operation, name)
        if operation is None:
            return Outcome(f"This worker does not know the operation {name}. Upgrade it, or install its plugin.")
        try:
            with self.work.on_exit:
                result = operation(self.work, operation.arguments.validate_python(self._arguments))
            return Outcome(exit_code=0, result=operation.result.dump_python(result, mode="json", by_alias=True))
        except Cancelled:
            return Outcome("Cancelled.", "cancelled")
        except StepFailed as error:
            return Outcome(storable(str(error)), "unreachable")
        except (SiteError, ProviderError, Problem) as error:
            return Outcome(storable(str(error)), getattr(error, "code", None), getattr(error, "exit_code", None))
        except Exception:
            log.exception("an operation failed unexpectedly")
            return Outcome(f"Something went wrong in the worker. Its log has it under task {self.work.task.task_id}.")


def _is_still_allowed(ctx: Context, caller: Caller, task: Task) -> bool:
    """A task may have waited for hours since access was checked."""
    if caller.is_admin or task.site_id is None:
        return caller is not ANONYMOUS
    return ctx.db.scalar(select(Site.site_id).where(Site.site_id == task.site_id, reachable(caller))) is not None
