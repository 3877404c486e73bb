from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class HashedFile(Record):
    """A loose PHP file, or a changed core file, of an environment: its `details` as rows that can be searched."""

    __tablename__ = "hashed_files"
    __table_args__ = (Index(None, "hash", "path", "environment_id"),)

    hashed_file_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    path: Mapped[str]
    """From the site root for a core file, and from the content folder for any other."""
    is_core: Mapped[bool]
    hash: Mapped[str]
