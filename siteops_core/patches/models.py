from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record, Timestamped
from siteops_core.census.terms import BuildType


class Patch(Timestamped, Record):
    __tablename__ = "security_patches"
    __table_args__ = (UniqueConstraint("slug", "type", "version"),)

    security_patch_id: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[BuildType]
    slug: Mapped[str]
    version: Mapped[str]
    """The flawed one."""
    title: Mapped[str] = mapped_column(default="")
    patched_version: Mapped[str]
    download_url: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    severity: Mapped[str] = mapped_column(default="")
    public: Mapped[bool] = mapped_column(default=True)
