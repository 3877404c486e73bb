from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import EncryptedText, Record, Timestamped


class SshKey(Timestamped, Record):
    __tablename__ = "ssh_keys"

    key_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.user_id", ondelete="SET NULL"))
    title: Mapped[str]
    private_key: Mapped[str] = mapped_column(EncryptedText)
    public_key: Mapped[str]
    main: Mapped[bool] = mapped_column(default=False)
    """Used for every site that names no key of its own."""
