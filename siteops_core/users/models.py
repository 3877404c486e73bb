from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class Preferences(Record):
    __tablename__ = "preferences"

    user_id: Mapped[int] = mapped_column(
        ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    email_subscriber: Mapped[bool] = mapped_column(default=False)
    legacy_ui: Mapped[bool] = mapped_column(default=False)
    pins: Mapped[list[Any]] = mapped_column(default=list)
