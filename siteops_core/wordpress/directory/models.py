from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class PurchaseList(Record):
    """What a marketplace last listed for one connection."""

    __tablename__ = "purchase_lists"

    provider_id: Mapped[int] = mapped_column(ForeignKey("providers.provider_id", ondelete="CASCADE"), primary_key=True)
    item_type: Mapped[str] = mapped_column(primary_key=True)
    items: Mapped[list[Any]]
    refreshed_at: Mapped[datetime]
