from sqlalchemy import Enum, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record
from siteops_core.wordpress.components import ComponentType

_IN_PLURAL = Enum(
    ComponentType, native_enum=False, length=40, values_callable=lambda kinds: [one.plural for one in kinds]
)


class Component(Record):
    """A plugin or theme that some site has had. The title is part of its identity, so no site can rename another's."""

    __tablename__ = "components"
    __table_args__ = (UniqueConstraint("slug", "type", "title"),)

    component_id: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[ComponentType] = mapped_column(_IN_PLURAL)
    slug: Mapped[str]
    title: Mapped[str]


class Install(Record):
    """A component on an environment."""

    __tablename__ = "installs"
    __table_args__ = (
        Index(None, "component_id", "version", "status", "environment_id"),
        Index(None, "component_id", "version", "hash", "status", "environment_id"),
    )

    install_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    component_id: Mapped[int] = mapped_column(ForeignKey("components.component_id"))
    version: Mapped[str]
    status: Mapped[str]
    hash: Mapped[str] = mapped_column(index=True)
    file: Mapped[str]
    """A plugin's main file, from the plugins folder."""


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
