from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record

_ENVIRONMENT = "environments.environment_id"


class SampledEnvironment(Record):
    """There is one for each environment whose performance monitor is on."""

    __tablename__ = "sampled_environments"

    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"), primary_key=True)


class Sample(Record):
    """What could not be measured is None."""

    __tablename__ = "performance_samples"

    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"), primary_key=True)
    time: Mapped[int] = mapped_column(primary_key=True)
    """In Unix seconds, which both databases put into buckets alike."""
    code: Mapped[int | None]
    resp: Mapped[float | None]
    db: Mapped[int | None]
    load: Mapped[float | None]
    workers: Mapped[int | None]
    max_workers: Mapped[int | None]
