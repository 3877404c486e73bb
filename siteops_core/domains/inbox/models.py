from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class HandledMail(Record):
    """The inbox repeats a webhook whose answer it did not get."""

    __tablename__ = "handled_mails"

    id_hash: Mapped[str] = mapped_column(primary_key=True)
    handled_at: Mapped[datetime]
