"""Capturing an environment's pages, and scanning it for console errors."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from sqlalchemy.orm.attributes import flag_modified

from siteops_core.base.checks import check
from siteops_core.base.clock import as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.monitoring.captures.browser import NoBrowser, Shot, chromium_path, take_screenshots, why_no_browser
from siteops_core.monitoring.captures.files import THUMBNAIL_WIDTHS, file_key, image_name, thumbnail_name
from siteops_core.monitoring.captures.history import newest_first, stored_image
from siteops_core.monitoring.captures.images import share_changed, thumbnail
from siteops_core.monitoring.captures.injections import new_findings
from siteops_core.monitoring.captures.models import KnownCode, base_of
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import PRODUCTION, Environment
from siteops_core.sites.pages import login_of, page_url, paths_of

MOST_ERRORS = 100


@operation("capture", locks=["browsing"], repeatable=True)
def capture_environment(work: Work, only_if_changed: bool) -> None:
    shots = _look(work)
    if taken := {path: shot for path, shot in shots.items() if not shot.failure}:
        _store_capture(work, list(shots), taken, only_if_changed)
        _store_console_errors(work, taken)
    _report_injections(work, shots)
    _fail_if_incomplete(shots)


@scheduled("capture", capture_environment, True, changes_sites=False, over_ssh=False)
def daily_captures(ctx: Context) -> Periods:
    """Photograph each Production environment's pages, daily."""
    if why_no_browser(ctx.installation):
        return {}
    return {DAY: (Environment.environment == PRODUCTION) & (Environment.home_url != "")}


@site_command("scan-errors")
def start_error_scan(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Open the site in a browser, and record the errors in its console."""
    return start_job(ctx, scan_errors, None, targets)


@operation("scan-errors", locks=["browsing"], repeatable=True)
def scan_errors(work: Work, _: None) -> None:
    shots = _look(work)
    if taken := {path: shot for path, shot in shots.items() if not shot.failure}:
        _store_console_errors(work, taken)
    _fail_if_incomplete(shots)


def _look(work: Work) -> dict[str, Shot]:
    environment = work.environment
    if not environment.home_url:
        raise Failed("The environment has no home URL yet. Sync it first.", code="no_home_url")
    with work.reading() as ctx:
        paths, login = paths_of(ctx, environment.environment_id), login_of(ctx, environment.environment_id)
    urls = [page_url(environment, path) for path in paths]
    try:
        shots = take_screenshots(work.installation, urls, login=login, cancelled=work.cancelled)
    except NoBrowser as missing:
        raise Failed(str(missing), code="no_browser") from None
    return dict(zip(paths, shots, strict=True))


def _fail_if_incomplete(shots: Mapping[str, Shot]) -> None:
    if failures := [f"{path}: {shot.failure}" for path, shot in shots.items() if shot.failure]:
        raise Failed(f"{len(failures)} of {len(shots)} pages failed. {' '.join(failures[:5])}", code="page_failed")


def _store_capture(work: Work, paths: list[str], taken: Mapping[str, Shot], only_if_changed: bool) -> None:
    environment_id, store = work.environment.environment_id, work.installation.part(FileStore)
    with work.reading() as ctx:
        previous = ctx.db.scalar(newest_first(environment_id).limit(1))
    changed = {}
    for path, shot in taken.items():
        before = previous and stored_image(store, environment_id, previous.images.get(path, ""))
        share = share_changed(before, shot.image) if before else 1
        if share:
            changed[path] = shot.image
        outcome = "new" if not before else f"{share:.2%} changed" if share else "unchanged"
        work.say(f"{path}: {outcome}" + (f" (status {shot.status})" if shot.status >= 400 else ""))
    if only_if_changed and not changed:
        return
    created_at = now()
    commit = hashlib.sha256(repr([(path, shot.html) for path, shot in taken.items()]).encode()).hexdigest()[:40]
    base, first = base_of(created_at, commit), next(iter(taken.values())).image
    files = {image_name(path, base): image for path, image in changed.items()}
    files |= {thumbnail_name(base, width): thumbnail(first, width) for width in THUMBNAIL_WIDTHS}
    for name, image in files.items():
        with store.writing(file_key(environment_id, name)) as file:
            file.write(image)
    pages = {"capture_pages": ",".join(paths), "captured_pages": ",".join(changed)}
    work.report("new-capture", {"git_commit": commit, "created_at": str(as_unix(created_at)), **pages})


def _store_console_errors(work: Work, taken: Mapping[str, Shot]) -> None:
    first_seen_on: dict[tuple[str, str, str], str] = {}
    for path, shot in taken.items():
        for error in shot.errors:
            first_seen_on.setdefault(error, path)
    errors = [
        {"page": path, "source": source, "url": url, "description": text}
        for (source, url, text), path in list(first_seen_on.items())[:MOST_ERRORS]
    ]
    work.say(
        "\n".join(f"{each['page']}: {each['description']} ({each['url']})" for each in errors) or "No console errors."
    )
    with work.writing() as ctx:
        if (environment := ctx.db.get(Environment, work.environment.environment_id)) is None:
            return
        site = ctx.locked(environment.site)
        if environment.is_production and site.details.get("console_errors", "") != (errors or ""):
            merge_details(ctx, site, {"console_errors": errors or ""})
            flag_modified(site, "updated_at")  # Keeps its value: a scan must not make an outdated site look fresh.
        merge_details(ctx, environment, {"console_errors": errors})


def _report_injections(work: Work, shots: Mapping[str, Shot]) -> None:
    """The alert comes before the marks, so that a crash between them repeats it and does not lose it."""
    environment = work.environment
    with work.reading() as ctx:
        known = ctx.db.get(KnownCode, environment.environment_id)
    findings, marks = new_findings(shots, known.marks if known else [])
    for finding in findings:
        work.say(f"{finding.page}: {finding.label}")
    if findings:
        about = {"site_name": environment.site.name, "environment": environment.environment}
        listed = [asdict(finding) for finding in findings]
        work.report("capture-alert", {**about, "home_url": environment.home_url, "findings": listed})
    with work.writing() as ctx:
        ctx.db.merge(KnownCode(environment_id=environment.environment_id, marks=marks))


@check("captures")
def check_browser(installation: Installation) -> str:
    reason = why_no_browser(installation)
    return f"off. {reason}" if reason else f"taken with {chromium_path(installation)}."
