"""Deletes the copies of sites that earlier releases kept on the worker. Repositories are never touched."""

import shutil
from datetime import timedelta

from siteops_core.backups.places import backups_folder
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore


@chore(every=timedelta(days=1))
def delete_mirrors(installation: Installation) -> None:
    for folder in (backups_folder(installation) / "work", *installation.settings.data_dir.glob("quicksaves/*.mirror")):
        shutil.rmtree(folder, ignore_errors=True)
