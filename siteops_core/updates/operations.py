"""Updating all that an environment is offered, or one component to one release."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select, true, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.mail import Mail
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment
from siteops_core.updates.holds import holds_on, why_held
from siteops_core.updates.models import Outcome, Update, UpdateLog, UpdateRules
from siteops_core.updates.packages import BadPackage, package_for
from siteops_core.updates.rules import in_window, rules_of, why_excluded, why_not_newer, why_not_now
from siteops_core.updates.runs import Run, Unfit, sentence
from siteops_core.updates.schemas import Release, Rules, RunOptions, UpdateResult
from siteops_core.updates.upgrader import Installed
from siteops_core.wordpress.components import UPDATABLE, ComponentType
from siteops_core.wordpress.directory.client import directory_of

WINDOW_LOOKED_AT_EVERY = timedelta(minutes=30)
WINDOW_USED_AT_MOST_EVERY = timedelta(hours=20)
_WENT_WRONG = (Outcome.ROLLED_BACK, Outcome.FAILED)


@site_command("update-wp")
def start_updates(ctx: Context, targets: Sequence[Environment], inputs: RunOptions) -> Job:
    return start_job(ctx, update_everything, inputs, targets)


@operation("update-wp", lane=Lane.COMMAND, repeatable=True)
def update_everything(work: Work, options: RunOptions) -> None:
    _update_as_offered(work, force=options.force, unattended=False)


@operation("scheduled-updates", repeatable=True)
def update_unattended(work: Work, _: None) -> None:
    if work.task.attempt > 1 or _take_turn(work):
        _update_as_offered(work, force=False, unattended=True)


@scheduled("updates", update_unattended, None, changes_sites=True)
def who_gets_updates(ctx: Context) -> Periods:
    """Update the environments that have updates on, within their windows."""
    enabled = (Environment.updates_enabled == true()) & (Environment.core != "")
    with_window = select(UpdateRules.environment_id).where(UpdateRules.window.is_not(None))
    return {WINDOW_LOOKED_AT_EVERY: enabled & Environment.environment_id.in_(with_window), DAY: enabled}


@operation("update-component", repeatable=True)
def update_component(work: Work, release: Release) -> UpdateResult:
    """For `start_job`: the task fails if the update did, or was put back."""
    result = install_release(work, release)
    if result.status in _WENT_WRONG:
        raise Failed(sentence(result), code=result.status)
    return result


def install_release(work: Work, release: Release, *, batch: str = "", thorough: bool = False) -> UpdateResult:
    """Safely update one component, as a step of a repeatable operation that holds the `CHANGING` lock.

    Tasks of one job, or of one `batch`, share the download. A `thorough` update takes a backup first, for which
    it needs the `BACKUP` lock, and compares screenshots too.
    """
    run = Run(work, thorough=thorough)
    try:
        result = run.result_for(release) or _install(work, run, release, batch or f"job {work.task.job_id}")
    except Unfit as unfit:
        result = _untouched(work, release, str(unfit))
    except BadPackage as failure:
        result = _untouched(work, release, str(failure), Outcome.FAILED)
    run.finish()
    return result


def _install(work: Work, run: Run, release: Release, batch: str) -> UpdateResult:
    rules = _rules(work)
    if reason := why_not_now(rules):
        return _untouched(work, release, reason).model_copy(update={"is_postponed": bool(rules.updates_enabled)})
    upgrader = run.survey([] if release.package_url else [release.type])
    if (installed := upgrader.find(release)) is None:
        return _untouched(work, release, "It is not installed.")
    package = package_for(work, release, batch) if release.package_url else None
    version = package.version if package else release.version or next(iter(installed.newer_versions), None)
    if version is None and upgrader.unanswered:
        return _untouched(work, release, _could_not_check(upgrader.unanswered), Outcome.FAILED)
    if version is None:
        return _untouched(work, release, "No update is offered.")
    release = release.model_copy(update={"version": version})
    if reason := why_not_newer(installed.version, version) or _why_not(work, rules, installed, version):
        return _untouched(work, release, reason)
    if package is None and version not in installed.offered:
        if not directory_of(work.installation).is_source(installed.source):
            return _untouched(work, release, f"It comes from {installed.source}, which does not offer this version.")
        package = package_for(work, release, batch)
    return run.update(upgrader, installed, version, package)


def _update_as_offered(work: Work, *, force: bool, unattended: bool) -> None:
    run, rules = Run(work, force=force), _rules(work)
    if not force and (reason := why_not_now(rules)):
        work.say(f"{reason} Send force to update all the same.")
        run.finish()
        return
    upgrader = run.survey(list(UPDATABLE))
    outdated = [each for each in upgrader.components if each.newer_versions and not run.result_for(each.component)]
    for installed in outdated:
        reasons = {each: _why_not(work, rules, installed, each, unattended) for each in installed.newer_versions}
        version = next((each for each, reason in reasons.items() if not reason), None)
        if version and not run.left_broken:
            run.update(upgrader, installed, version, None)
        else:
            newest = Release.model_construct(type=installed.type, slug=installed.slug, version=next(iter(reasons)))
            _untouched(work, newest, reasons[installed.newer_versions[0]] or "The site is broken.")
    run.finish()
    wrong = [sentence(each) for each in run.results if each.status in _WENT_WRONG]
    if wrong and unattended:
        with work.writing() as ctx:
            alert_operator(ctx, Mail(f"Updates went wrong on {work.environment.label}", bullets=wrong))
    if wrong or upgrader.unanswered:
        raise Failed(" ".join([*wrong, _could_not_check(upgrader.unanswered)]).strip(), code="update_failed")
    if not outdated and not run.results:
        work.say("Everything is up to date.")


def _why_not(work: Work, rules: Rules, installed: Installed, version: str, unattended: bool = False) -> str | None:
    with work.reading() as ctx:
        held = why_held(holds_on(ctx, installed.component), work.environment.site, version)
        if unattended and not held and _broke_it_before(ctx, work.environment, installed, version):
            return "This version was put back here before. Only an update that someone starts tries it again."
    return why_excluded(rules, installed.component, installed.version, version) or held or installed.obstacle or None


def _broke_it_before(ctx: Context, environment: Environment, installed: Installed, version: str) -> bool:
    same = (Update.type == installed.type) & (Update.slug == installed.slug) & (Update.version == version)
    here = select(Update.update_id).join(UpdateLog).where(UpdateLog.environment_id == environment.environment_id)
    return ctx.db.scalar(here.where(same, Update.status == Outcome.ROLLED_BACK).limit(1)) is not None


def _take_turn(work: Work) -> bool:
    """An environment with a window is looked at often, and is updated once each time that it opens."""
    if (rules := _rules(work)).updates_window is None:
        return True
    if not in_window(rules):
        return False
    used_at = UpdateRules.window_used_at
    unused = used_at.is_(None) | (used_at < now() - WINDOW_USED_AT_MOST_EVERY)
    claim = update(UpdateRules).where(UpdateRules.environment_id == work.environment.environment_id, unused)
    with work.writing() as ctx:
        return ctx.db.scalar(claim.values(window_used_at=now()).returning(UpdateRules.environment_id)) is not None


def _rules(work: Work) -> Rules:
    with work.reading() as ctx:
        return rules_of(ctx, [work.environment])[work.environment.environment_id]


def _untouched(work: Work, release: Release, reason: str, status: Outcome = Outcome.SKIPPED) -> UpdateResult:
    version = release.version or ""
    result = UpdateResult(type=release.type, slug=release.slug, status=status, reason=reason, version=version)
    work.say(sentence(result))
    return result


def _could_not_check(kinds: list[ComponentType]) -> str:
    return f"Could not check for {', '.join(kinds)} updates: wordpress.org did not answer the site." if kinds else ""
