"""Turns plugins' operations, tasks, checks and routes into our own declarations."""

from collections.abc import Sequence
from typing import Any

from pydantic import ConfigDict

from siteops_core.base.checks import Check, Unwell
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import RecurringTask
from siteops_core.base.schemas import Input
from siteops_core.base.text import storable
from siteops_core.base.web.endpoints import Endpoint
from siteops_core.jobs.commands.named import SiteCommand
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import CHANGING, Operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.plugins.fleet import Session
from siteops_core.plugins.offers import Offers
from siteops_core.providers.registry import has_third_party_plugins
from siteops_core.sdk import DoctorCheck, PeriodicTask, Refusal, SiteOperation
from siteops_core.sites.models import Environment


class AnyFields(Input):
    model_config = ConfigDict(extra="allow")


def declare_extensions(installation: Installation) -> None:
    """Our own plugins offer none of these, so without others every process is spared importing them at its start."""
    if not installation.part(has_third_party_plugins):
        return
    offers = installation.part(Offers)
    for name, offered in offers.all(SiteOperation).items():
        _declare_operation(installation, name, offered)
    for name, task in offers.all(PeriodicTask).items():
        _declare_task(installation, name, task)
    for name, each in offers.all(DoctorCheck).items():
        _declare_check(installation, name, each)
    for name, declared in offers.all(Endpoint).items():
        installation.declared.add(name, declared)


def _declare_operation(installation: Installation, name: str, offered: SiteOperation) -> None:
    def run(work: Work, arguments: dict[str, Any]) -> None:
        work.write(storable(offered.run(Session(work.connection, work.environment), arguments) or ""))

    def start(ctx: Context, targets: Sequence[Environment], inputs: AnyFields) -> Job:
        return start_job(ctx, operation, inputs.model_dump(), targets)

    start.__doc__ = offered.run.__doc__
    locks = [CHANGING] if offered.changes_site else []
    operation = Operation(name, run, Lane.COMMAND, locks, repeatable=not offered.changes_site)
    installation.declared.add(name, operation)
    installation.declared.add(
        name, SiteCommand(name, start, raw=False, admin_only=offered.admin_only, never_waits=False)
    )


def _declare_task(installation: Installation, name: str, offered: PeriodicTask) -> None:
    def run(_: Installation) -> None:
        offered.run()

    run.__doc__ = offered.run.__doc__
    installation.declared.add(name, RecurringTask(name, offered.every, run))


def _declare_check(installation: Installation, name: str, offered: DoctorCheck) -> None:
    def run(_: Installation) -> str:
        try:
            return offered.run()
        except Refusal as refusal:
            raise Unwell(str(refusal)) from None
        except Exception as error:
            raise Unwell(f"the check itself failed. {type(error).__name__}: {error}") from None

    installation.declared.add(name, Check(name, run))
