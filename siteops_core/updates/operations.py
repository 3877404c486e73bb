"""Updating all that an environment is offered, or one component to one release."""

from collections.abc import Sequence

from sqlalchemy import select

from siteops_core.backups.places import BACKUP
from siteops_core.base.caller import SYSTEM
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import CHANGING, operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment
from siteops_core.updates.health import Health
from siteops_core.updates.holds import holds_on, place_hold, why_held
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.one_site_first import FirstSiteEnded
from siteops_core.updates.packages import BadPackage, package_for
from siteops_core.updates.pending.asking import could_not_check
from siteops_core.updates.policies import rules_in_force
from siteops_core.updates.rules import NO_PACKAGE, WINDOW_CLOSED, why_excluded, why_not_newer, why_not_now
from siteops_core.updates.runs import Run, Unfit, sentence
from siteops_core.updates.schemas import Component, Manner, Release, Rules, RunOptions, UpdateResult
from siteops_core.updates.upgrader import Installed
from siteops_core.wordpress.components import UPDATABLE, ComponentType
from siteops_core.wordpress.directory.client import directory_of

UPDATING = (CHANGING, BACKUP)
"""The locks of an operation that updates."""


@site_command("update-wp")
def start_updates(ctx: Context, targets: Sequence[Environment], inputs: RunOptions) -> Job:
    """Install the pending updates, and put back each that breaks the site."""
    return start_job(ctx, update_everything, inputs, targets)


@operation("update-wp", lane=Lane.COMMAND, locks=UPDATING, repeatable=True)
def update_everything(work: Work, options: RunOptions) -> None:
    run, rules = Run(work, force=options.force), _rules(work)
    if not options.force and (reason := why_not_now(rules)):
        work.say(f"{reason} Send force to update all the same.")
        run.finish()
        return
    upgrader = run.survey(list(UPDATABLE))
    outdated = [each for each in upgrader.components if each.newer_versions and not run.result_for(each.component)]
    wrong = []
    for installed in outdated:
        lacking = None if installed.has_package else NO_PACKAGE
        reasons = {each: _why_not(work, rules, installed, each) or lacking for each in installed.newer_versions}
        version = next((each for each, reason in reasons.items() if not reason), None)
        if version and not run.left_broken:
            run.update(upgrader, installed, version, None)
        else:
            newest = Release.model_construct(type=installed.type, slug=installed.slug, version=next(iter(reasons)))
            left = _untouched(work, newest, reasons[installed.newer_versions[0]] or "The site is broken.")
            wrong += [sentence(left)] if left.reason == NO_PACKAGE else []
    run.finish()
    wrong += [sentence(each) for each in run.results if each.status is not Outcome.UPDATED]
    if wrong or upgrader.unanswered:
        raise Failed(" ".join([*wrong, could_not_check(upgrader.unanswered)]).strip(), code="update_failed")
    if not outdated and not run.results:
        work.say("Everything is up to date.")


@operation("update-component", locks=UPDATING, repeatable=True)
def update_component(work: Work, release: Release) -> UpdateResult:
    """For `start_one_site_first`: the task fails if the update did, or was put back."""
    result = install_release(work, release)
    if went_wrong(result):
        raise Failed(sentence(result), code=result.status)
    return result


def went_wrong(result: UpdateResult) -> bool:
    """It was due, and is not installed."""
    is_unfetched = result.status is Outcome.SKIPPED and (result.update_id is not None or result.reason == NO_PACKAGE)
    return is_unfetched or result.status in (Outcome.ROLLED_BACK, Outcome.FAILED)


@subscriber
def judge_first_site(ctx: Context, ended: FirstSiteEnded) -> None:
    update = ctx.db.scalar(select(Update).join(UpdateLog).where(UpdateLog.task_id == ended.task.task_id))
    if update is None:
        return
    component = Component.model_construct(type=update.type, slug=update.slug)
    if update.status is Outcome.UPDATED:
        has_run = update.type is ComponentType.CORE or component.name in Health(**update.health_before).running
        ended.went_well = has_run or None
    elif update.is_to_blame:
        ended.went_well = False
        place_hold(ctx, SYSTEM, component, update.version, f"Job {ended.task.job_id} stopped at its first site.")
        said = [f"{ended.task.label}: {ended.task.error}", "No other site got it. It is on hold for the whole fleet."]
        alert_operator(ctx, Mail(f"The update to {component.name} {update.version} stopped", said))


def install_release(work: Work, release: Release, manner: Manner | None = None) -> UpdateResult:
    """Safely update one component, as a step of a repeatable operation that holds the `UPDATING` locks."""
    run = Run(work, manner=manner)
    try:
        result = run.result_for(release) or _install(work, run, release, manner or Manner())
    except Unfit as unfit:
        result = _untouched(work, release, str(unfit))
    except BadPackage as failure:
        result = _untouched(work, release, str(failure), Outcome.FAILED)
    run.finish()
    return result


def _install(work: Work, run: Run, release: Release, manner: Manner) -> UpdateResult:
    rules, batch = _rules(work), manner.batch or f"job {work.task.job_id}"
    rules.updates_enabled |= manner.even_if_switched_off
    if reason := why_not_now(rules):
        return _untouched(work, release, reason).model_copy(update={"is_postponed": reason == WINDOW_CLOSED})
    upgrader = run.survey([] if release.package_url else [release.type])
    if (installed := upgrader.find(release)) is None:
        return _untouched(work, release, "It is not installed.")
    package = package_for(work, release, batch) if release.package_url else None
    version = package.version if package else release.version or next(iter(installed.newer_versions), None)
    if version is None and upgrader.unanswered:
        return _untouched(work, release, could_not_check(upgrader.unanswered), Outcome.FAILED)
    if version is None:
        return _untouched(work, release, "No update is offered.")
    release = release.model_copy(update={"version": version})
    if reason := why_not_newer(installed.version, version) or _why_not(work, rules, installed, version):
        return _untouched(work, release, reason)
    if package is None and version not in installed.offered:
        if manner.as_offered:
            return _untouched(work, release, could_not_check(upgrader.unanswered) or "It is not offered this version.")
        if not directory_of(work.installation).is_source(installed.source):
            return _untouched(work, release, f"It comes from {installed.source}, which does not offer this version.")
        package = package_for(work, release, batch)
    if package is None and not installed.has_package:
        return _untouched(work, release, NO_PACKAGE)
    return run.update(upgrader, installed, version, package)


def _why_not(work: Work, rules: Rules, installed: Installed, version: str) -> str | None:
    with work.reading() as ctx:
        held = why_held(holds_on(ctx, installed.component), work.environment.site, version)
    unmet = installed.unmet_need if version in installed.offered else ""
    excluded = why_excluded(rules, installed.component, installed.version, version)
    return excluded or held or installed.obstacle or unmet or None


def _rules(work: Work) -> Rules:
    environment_id = work.environment.environment_id
    with work.reading() as ctx:
        return rules_in_force(ctx, Environment.environment_id == environment_id).of(environment_id)


def _untouched(work: Work, release: Release, reason: str, status: Outcome = Outcome.SKIPPED) -> UpdateResult:
    version = release.version or ""
    result = UpdateResult(type=release.type, slug=release.slug, status=status, reason=reason, version=version)
    work.say(sentence(result))
    return result
