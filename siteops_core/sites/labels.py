"""Labels. A site's details hold them as they were given, and rows of `Label` find the sites that have one."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.limits import known_labels
from siteops_core.sites.access import reachable
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import Label, Site, label_key, labels_in


def label_counts(ctx: Context) -> list[tuple[str, int]]:
    """Each label of the caller's sites, with how many have it."""
    counted = select(func.min(Label.text), func.count()).join(Site).where(reachable(ctx.caller)).group_by(Label.key)
    return sorted(((text, count) for text, count in ctx.db.execute(counted)), key=lambda row: row[0].casefold())


def add_labels(ctx: Context, site: Site, texts: Sequence[str]) -> bool:
    """Returns whether the site lacked one."""
    stored = _stored(ctx, site)
    had = labels_in(stored)
    new = [text for key, text in labels_in(list(texts)).items() if key not in had]
    for text in new:
        record(ctx, site.subject, Action.ADDED_LABEL, f"Labelled {site.name} {text}", label=text)
    if new:
        merge_details(ctx, site, {"labels": [*stored, *new]})
    return bool(new)


def remove_labels(ctx: Context, site: Site, texts: Sequence[str]) -> bool:
    """Returns whether the site had one."""
    stored, keys = _stored(ctx, site), set(map(label_key, texts))
    gone = [text for key, text in labels_in(stored).items() if key in keys]
    for text in gone:
        record(ctx, site.subject, Action.REMOVED_LABEL, f"Took the label {text} from {site.name}", label=text)
    if gone:
        merge_details(ctx, site, {"labels": [each for each in stored if keys.isdisjoint(labels_in([each]))]})
    return bool(gone)


def _stored(ctx: Context, site: Site) -> list[object]:
    stored = ctx.locked(site).details.get("labels")
    return stored if isinstance(stored, list) else []


@known_labels.answer
def labels_in_use(ctx: Context, texts: Collection[str]) -> list[str]:
    in_use = {label_key(text) for text, _ in label_counts(ctx)}
    if unknown := [text for text in texts if label_key(text) not in in_use]:
        raise Invalid("labels", f"none of your sites has the label {unknown[0]}")
    return sorted({label_key(text) for text in texts})
