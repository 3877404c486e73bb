"""`Idempotency-Key`: a POST that is sent again gets the first reply, and does nothing more.

The key is a row in the request's own transaction. It is therefore stored with the request's first effect, and never
without one: a request that was refused, or whose process died before it had done anything, leaves the key free.
"""

import base64
import hashlib
import re
import time
from datetime import datetime, timedelta
from typing import Any

from pyramid.request import Request
from pyramid.response import Response
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Conflict, Invalid, Problem
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.secrets import random_token, token_hash
from siteops_core.base.tables import EncryptedJson, Record
from siteops_core.base.web.endpoints import Endpoint
from siteops_core.base.web.inputs import raw_body

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(hours=24)
PATIENCE_SECONDS = 10


class IdempotencyKey(Record):
    __tablename__ = "idempotency_keys"

    key_hash: Mapped[str] = mapped_column(primary_key=True)
    """Of the key and its sender."""
    request_hash: Mapped[str]
    attempt: Mapped[str]
    reply: Mapped[Any | None] = mapped_column(EncryptedJson)
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)


class Once:
    def __init__(self, ctx: Context, request: Request, key: str) -> None:
        self._ctx, self._request = ctx, request
        self._key = token_hash(f"{ctx.caller.user_id or ctx.address} {key}")
        self._attempt = random_token(16)
        # With the credentials in it, a narrower password cannot collect the reply that a wider one was given.
        # The key is in it so that a stolen database cannot be used to guess a password that was in the body.
        sent = (request.path_qs, request.headers.get("Authorization", ""), key)
        self._request_hash = hashlib.sha256(repr(sent).encode() + raw_body(request)).hexdigest()

    @classmethod
    def of(cls, ctx: Context, request: Request, endpoint: Endpoint) -> "Once | None":
        if endpoint.method != "POST" or endpoint.only_reads or HEADER not in request.headers:
            return None
        if not re.fullmatch(r"[ -~]{1,255}", key := request.headers[HEADER].strip().strip('"')):
            raise Invalid(HEADER, "must be 1 to 255 ASCII characters, such as a UUID")
        return cls(ctx, request, key)

    def claim(self) -> Response | None:
        """The first reply, or None if this is the first request."""
        ctx, deadline = self._ctx, time.monotonic() + PATIENCE_SECONDS
        row = {"key_hash": self._key, "request_hash": self._request_hash, "attempt": self._attempt}
        insert = upsert(ctx.db, IdempotencyKey).values(row).on_conflict_do_nothing()
        ctx.take_write_lock()
        if ctx.db.scalar(insert.returning(IdempotencyKey.key_hash)):
            self._request.add_response_callback(self._keep_a_failure)
            return None
        while True:
            wanted = select(IdempotencyKey.request_hash, IdempotencyKey.reply).filter_by(key_hash=self._key)
            request_hash, reply = ctx.db.execute(wanted).one()
            ctx.db.close()
            if request_hash != self._request_hash:
                message = f"This {HEADER} was used for another request. Send a new key with each new request."
                raise Problem(message, code="idempotency_key_reused", status=422)
            if reply:
                headers = [*map(tuple, reply["headers"]), ("Idempotent-Replayed", "true")]
                return Response(body=base64.b64decode(reply["body"]), status=reply["status"], headerlist=headers)
            if time.monotonic() > deadline:
                message = f"The first request with this {HEADER} has begun, and has no reply yet. Try again later."
                raise Conflict(message, code="idempotency_key_in_use", headers={"Retry-After": "5"})
            time.sleep(0.1)

    def keep(self, ctx: Context, response: Response) -> None:
        headers = [each for each in response.headerlist if each[0] not in ("X-Request-Id", "X-Content-Type-Options")]
        reply = {"status": response.status_code, "headers": headers, "body": base64.b64encode(response.body).decode()}
        ctx.db.execute(update(IdempotencyKey).filter_by(key_hash=self._key, attempt=self._attempt).values(reply=reply))

    def _keep_a_failure(self, _: Request, response: Response) -> None:
        """It finds the row only if the request had committed something."""
        if response.status_code >= 400:
            with self._ctx.installation.writing() as own:
                self.keep(own, response)


@recurring("idempotency-keys", every=timedelta(hours=1))
def forget_old_keys(installation: Installation) -> None:
    """Forget the idempotency keys that are older than a day."""
    with installation.writing() as ctx:
        ctx.db.execute(delete(IdempotencyKey).where(IdempotencyKey.created_at < now() - KEPT_FOR))
