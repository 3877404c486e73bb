"""Clears working copies that nothing will use again. Repositories are never touched."""

import shutil
from datetime import timedelta

from sqlalchemy import select

from siteops_core.backups.places import workshops_folder
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.sites.models import Environment


@chore(every=timedelta(hours=6))
def delete_mirrors_of_erased_sites(installation: Installation) -> None:
    folders = {int(each.name): each for each in workshops_folder(installation).glob("*") if each.name.isdecimal()}
    if not folders:
        return
    with installation.reading() as ctx:
        existing = set(ctx.db.scalars(select(Environment.environment_id)))
    for environment_id in folders.keys() - existing:
        shutil.rmtree(folders[environment_id], ignore_errors=True)
