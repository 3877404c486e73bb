"""What a function needs in order to act: the installation, the caller, and a transaction."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import event
from sqlalchemy.exc import InvalidRequestError
from sqlalchemy.orm import ORMExecuteState, Session
from transaction import TransactionManager
from zope.sqlalchemy import mark_changed

from siteops_core.base.caller import Caller
from siteops_core.base.database import take_write_lock
from siteops_core.base.errors import NotFound
from siteops_core.base.events import Subscriber
from siteops_core.base.paging import Page
from siteops_core.base.tables import Record

if TYPE_CHECKING:
    from siteops_core.base.installation import Installation

Row = TypeVar("Row", bound=Record)


class Context:
    """One request, or one short step of a worker or a command."""

    def __init__(self, installation: "Installation", caller: Caller, address: str | None = None) -> None:
        self.installation = installation
        self.settings = installation.settings
        self.caller = caller
        self.address = address
        self.db: Session = installation.database.new_session()
        self.may_call_out = False
        self.page: Page | None = None
        self.db.info["context"] = self
        self._manager = TransactionManager()
        self._has_hooks = False
        self._afterwards: list[Callable[[Context], object]] = []

    def publish(self, event: object) -> None:
        for each in self.installation.declared.all(Subscriber):
            if isinstance(event, each.event):
                each.handle(self, event)

    def after_commit(self, action: Callable[[], object], *, once: Hashable = None) -> None:
        """Do something outside the database, only when the present changes are safe in it. `once` names a repeat."""
        transaction, self._has_hooks = self._manager.get(), True
        if once is None or self.db.info.get(once) is not transaction:
            self.db.info[once] = transaction
            transaction.addAfterCommitHook(lambda is_committed: is_committed and action())

    def afterwards(self, action: Callable[["Context"], object]) -> None:
        """Write in a transaction of its own when this context ends, even by a refusal: for counters and failures."""
        self._afterwards.append(action)

    def locked(self, row: Row) -> Row:
        """The row as it is now, kept from other writers until the commit. Use it before changing what you read."""
        self.take_write_lock()
        self.db.flush()
        try:
            self.db.refresh(row, with_for_update={"key_share": True})
        except InvalidRequestError:
            raise NotFound("The record has just been deleted.") from None
        return row

    def take_write_lock(self) -> None:
        take_write_lock(self.db.connection())

    def forbid_writing(self) -> None:
        self.db.info["read_only"] = True

    def call_out(self) -> None:
        """Commit and hand the connection back. Even reading a row's attribute takes one again, so call it last of all.

        A driver's HTTP client and `wait_for` do so themselves.
        """
        if not self.may_call_out:
            raise RuntimeError("Waiting for something outside the database needs calls_out=True.")
        self.commit(keep_session=True)

    def commit(self, *, keep_session: bool = False) -> None:
        if self.db.info.get("read_only"):
            self.db.flush()
            if not self._has_hooks:
                return
        elif self.db.in_transaction():
            mark_changed(self.db, self._manager, keep_session=keep_session)
        try:
            self._manager.commit()
        except BaseException:
            self._manager.abort()
            raise

    def close(self) -> None:
        """Drop whatever is not committed."""
        self.db.close()
        self.db.info.clear()
        for action in self._afterwards:
            with self.installation.writing(self.caller, self.address) as own:
                action(own)


def _refuse_if_read_only(db: Session) -> None:
    if db.info.get("read_only"):
        raise RuntimeError("This would never be committed: declare the endpoint with writes=True.")


@event.listens_for(Session, "before_flush")
def _guard_flush(db: Session, *_: Any) -> None:
    _refuse_if_read_only(db)


@event.listens_for(Session, "do_orm_execute")
def _guard_statement(state: ORMExecuteState) -> None:
    if state.is_insert or state.is_update or state.is_delete:
        _refuse_if_read_only(state.session)
