"""Sign-in passwords."""

import re
import threading
from functools import cache
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import AfterValidator, Field
from sqlalchemy import delete

from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.secrets import random_token
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.sign_in.models import Credentials, LocationCheck
from siteops_core.organization.sign_in.sessions import end_sessions
from siteops_core.organization.users.models import User

RULE = "at least 8 characters, with a letter and a digit"
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_hashing = threading.BoundedSemaphore(4)
"""Each hash takes 19 MB, and a process has hundreds of threads."""


def _strong(password: str) -> str:
    if len(password) < 8 or not re.search(r"\d", password) or not re.search(r"[^\W\d_]", password):
        raise ValueError(f"must have {RULE}")
    return password


NewPassword = Annotated[str, Field(max_length=1000), AfterValidator(_strong)]


def hash_password(password: str) -> str:
    """It takes tens of milliseconds, so do it before taking the write lock."""
    with _hashing:
        return _hasher.hash(password)


def is_password(password: str, password_hash: str) -> bool:
    """Takes as long for a user who has no password, or does not exist."""
    against = password_hash or _decoy()
    try:
        with _hashing:
            return _hasher.verify(against, password)
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hash_password(random_token(32))


def locked_credentials(ctx: Context, user: User) -> Credentials:
    ctx.db.execute(upsert(ctx.db, Credentials).values(user_id=user.user_id).on_conflict_do_nothing())
    return ctx.locked(ctx.db.get_one(Credentials, user.user_id))


def set_password(ctx: Context, user: User, password_hash: str, *, keep_session: str = "") -> None:
    """Ends whatever the old password has opened."""
    locked_credentials(ctx, user).password_hash = password_hash
    ctx.db.execute(delete(LocationCheck).filter_by(user_id=user.user_id))
    end_sessions(ctx, user.user_id, keep=keep_session)
    record(ctx, Subject("user", user.user_id, user.name), Action.UPDATED, f"Set the password of {user.username}")
