"""What backups leave out."""

from siteops_core.backups.contents import MAIN_PART
from siteops_core.backups.models import Exclusions
from siteops_core.backups.settings import BackupsSettings
from siteops_core.base.context import Context
from siteops_core.jobs.work import Work
from siteops_core.wordpress.transfer.layout import Layout, Part

KNOWN_FOLDERS = (
    *("cache", "endurance-page-cache", "wphb-cache"),
    *("ai1wm-backups", "backups-dup-lite", "backups-dup-pro", "updraft", "wpvividbackups"),
    *("uploads/backupbuddy_backups", "uploads/backwpup"),
)
"""In `wp-content`: page caches, and the archives of backup plugins."""


def exclusions_of(ctx: Context, site_id: int) -> Exclusions:
    return ctx.db.get(Exclusions, site_id) or Exclusions(site_id=site_id, paths=[], skips_known_folders=True)


def never_saved(work: Work, home: str, layout: Layout | None) -> tuple[str, ...]:
    """Absolute paths. An old `.ssh` is no part of a site, and restoring it could lock everyone out."""
    with work.reading() as ctx:
        own = exclusions_of(ctx, work.environment.site_id)
    everywhere = work.installation.configured(BackupsSettings).backup_exclude
    in_content = (*everywhere, *(KNOWN_FOLDERS if own.skips_known_folders else ()))
    paths = [f"{home}/.ssh", *(f"{layout.content}/{path.strip('/')}" for path in in_content if layout)]
    parts = layout.parts if layout else {MAIN_PART: Part(home)}
    for path in own.paths:
        first, _, rest = path.partition("/")
        name, inside = (first[1:], rest) if first[:1] == "@" and first[1:] in parts else (MAIN_PART, path)
        paths.append(f"{parts[name].folder}/{inside}".removesuffix("/"))
    return tuple(paths)
