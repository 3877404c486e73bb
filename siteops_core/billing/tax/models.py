from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record
from siteops_core.billing.tax.schemas import Treatment


class AccountTax(Record):
    __tablename__ = "account_tax"

    account_id: Mapped[int] = mapped_column(
        ForeignKey("accounts.account_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    treatment: Mapped[Treatment]
    tax_number: Mapped[str]
    country: Mapped[str]
    region: Mapped[str]
