from siteops_core.jobs.work import Work
from siteops_core.sites.timeline.entries import add_entry


def note_on_timeline(work: Work, text: str) -> None:
    """For an operation whose work has succeeded. An environment other than Production is named."""
    target = work.environment
    with work.writing() as ctx:
        add_entry(ctx, [target.site_id], text if target.is_production else f"{text} ({target.environment})")
