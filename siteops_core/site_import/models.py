from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class ImportedAccount(Record):
    """Which of our accounts another service's account became. Names are not unique, so a second import needs this."""

    __tablename__ = "imported_accounts"

    source: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)
