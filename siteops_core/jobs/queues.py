"""Sends tasks to the queue of their lane."""

from collections.abc import Iterable

from siteops_core.base.context import Context
from siteops_core.base.queues import Queues
from siteops_core.jobs.models import Lane, Task


def queue_name(queue: str, lane: Lane) -> str:
    return f"{queue}.{lane}"


def enqueue(ctx: Context, tasks: Iterable[Task]) -> None:
    """Once the transaction has committed. If this process dies first, a worker finds the tasks all the same."""
    messages = sorted((task.task_id, task.priority, queue_name(task.queue, task.lane)) for task in tasks)

    def put_all() -> None:
        for task_id, priority, queue in messages:
            ctx.installation.part(Queues).get(queue).put(task_id, priority=priority)

    ctx.after_commit(put_all)
