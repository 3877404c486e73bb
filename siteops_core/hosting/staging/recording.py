"""What follows a change that has succeeded: an activity row, a timeline entry and a fresh inventory."""

from dataclasses import replace

from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.sdk import SiteError
from siteops_core.sites.models import Environment
from siteops_core.sites.timeline.entries import add_entry
from siteops_core.wordpress.inventory.operations import sync_environment


def announce(work: Work, text: str, action: Action = Action.DEPLOYED, **context: object) -> None:
    target = work.environment
    with work.writing() as ctx:
        record(ctx, _subject_of(target), action, text, site_id=target.site_id, **context)
        add_entry(ctx, [target.site_id], text)
    work.say(f"{text}.")
    try:
        sync_environment(work, None)
    except SiteError as error:
        work.say(f"The inventory could not be read again. {error}")


def _subject_of(target: Environment) -> Subject:
    return replace(target.site.subject, entity_type="environment", entity_id=target.environment_id, name=target.label)
