from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record
from siteops_core.wordpress.components import ComponentType


class OpenChange(Record):
    """It exists from just before a site is touched until the change is judged good, or has been put back."""

    __tablename__ = "open_component_changes"

    change_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    task_id: Mapped[int] = mapped_column(index=True)
    type: Mapped[ComponentType]
    slug: Mapped[str]
    path: Mapped[str]
    """What to put back from the quicksave. Empty if no file is changed."""
    quicksave: Mapped[str]
    backup_id: Mapped[str]
    standing: Mapped[dict[str, Any]]
    """Where it was switched on before."""
    rescue_at: Mapped[datetime | None] = mapped_column(index=True)
    rescue_tries: Mapped[int] = mapped_column(default=0)


class Verb(StrEnum):
    INSTALL = "install"
    ACTIVATE = "activate"
    DEACTIVATE = "deactivate"
    DELETE = "delete"
