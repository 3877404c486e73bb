"""Each environment's repository, and finding backups in it."""

import re
import secrets

from sqlalchemy import Select, select

from siteops_core.backups.locations import chosen_location, joined
from siteops_core.backups.models import Backup, Drill, DrillStatus, Repository
from siteops_core.backups.places import backups_folder
from siteops_core.backups.recovery.key import recovery_key
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.installation import Installation
from siteops_core.sites.models import Environment


def repository_of(ctx: Context, environment: Environment) -> Repository:
    """A new location gets a new repository. A worker that lacks the setting moves nothing back onto its own disk."""
    own = select(Repository).where(Repository.environment_id == environment.environment_id)
    latest = ctx.db.scalar(own.order_by(Repository.repository_id.desc()).limit(1))
    wanted = chosen_location(ctx.installation).rstrip("/")
    return latest if latest and wanted in ("", latest.base.rstrip("/")) else add_repository(ctx, environment)


def add_repository(ctx: Context, environment: Environment) -> Repository:
    """The random ending keeps two installations that share a location out of each other's repositories."""
    slug = re.sub(r"[^a-z0-9]+", "-", f"{environment.site.site}-{environment.environment}".lower())[:80]
    repository = Repository(
        site_id=environment.site_id,
        environment_id=environment.environment_id,
        label=environment.label,
        name=f"{slug}-{secrets.token_hex(4)}",
        base=chosen_location(ctx.installation),
        password=recovery_key(ctx),
    )
    ctx.db.add(repository)
    ctx.db.flush()
    return repository


def location_of(installation: Installation, repository: Repository) -> str:
    return joined(repository.base or str(backups_folder(installation) / "repositories"), repository.name)


def kept_backups(environment_id: int) -> Select[Backup]:
    """Newest first."""
    kept = select(Backup).where(Backup.environment_id == environment_id, Backup.expired_at.is_(None))
    return kept.order_by(Backup.created_at.desc(), Backup.number.desc())


def last_good_backup(ctx: Context, environment_id: int) -> Backup | None:
    return ctx.db.scalar(kept_backups(environment_id).where(Backup.is_complete).limit(1))


def is_in_doubt(ctx: Context, repository: Repository) -> bool:
    """Whether its latest drill failed."""
    drills = select(Drill.status).join(Backup, Backup.backup_id == Drill.backup_id)
    own = drills.where(Backup.repository_id == repository.repository_id)
    return ctx.db.scalar(own.order_by(Drill.drill_id.desc()).limit(1)) is DrillStatus.FAILED


def advice_on_damage(environment_id: int) -> str:
    return f"If the repository is damaged, run `siteops backups new-repository {environment_id}` and back up again."


def backup_named(ctx: Context, environment_id: int, backup_id: str) -> Backup:
    """By its id, or at least the first eight digits."""
    if re.fullmatch(r"[0-9a-f]{8,64}", backup_id):
        found = ctx.db.scalars(kept_backups(environment_id).where(Backup.backup_id.startswith(backup_id))).all()
        if len(found) == 1:
            return found[0]
    raise NotFound(f"This environment has no backup {backup_id[:64]}. It may have expired.")
