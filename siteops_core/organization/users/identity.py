"""Adding users, and how they are shown to others."""

import hashlib
from typing import Annotated

from pydantic import AfterValidator, StringConstraints
from sqlalchemy import select

from siteops_core.base.caller import ANONYMOUS, SYSTEM, Caller
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.patterns import matching
from siteops_core.base.schemas import Email, Input, Line
from siteops_core.organization.users.models import User

Username = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, max_length=254),
    matching(r"^[\w.@+'-]+$", "must be letters, digits and . @ + ' _ -, with no spaces"),
]


UserEmail = Annotated[Email, AfterValidator(str.lower)]


class NewUser(Input):
    login: Username
    email: UserEmail
    first_name: Line = ""
    last_name: Line = ""


def add_user(ctx: Context, new: NewUser, *, is_admin: bool = False) -> User:
    for field, value in (("login", new.login), ("email", new.email)):
        if user_named(ctx, value):
            raise Invalid(field, f"another user already has {value}")
    user = User(
        username=new.login,
        email=new.email,
        name=f"{new.first_name} {new.last_name}".strip() or new.login,
        first_name=new.first_name,
        last_name=new.last_name,
        is_admin=is_admin,
    )
    ctx.db.add(user)
    ctx.db.flush()
    return user


def user_named(ctx: Context, username_or_email: str) -> User | None:
    login = username_or_email.strip().lower()
    return ctx.db.scalar(select(User).where((User.username == login) | (User.email == login)))


def holder_of(ctx: Context, email: str) -> User | None:
    """The user who is known to own the address. Anyone can type a stranger's address into their profile."""
    return ctx.db.scalar(select(User).where(User.email == email, User.earlier_email.is_(None)))


def current_user(ctx: Context) -> User:
    return ctx.db.get_one(User, ctx.caller.user_id)


def caller_of(ctx: Context, user_id: int | None) -> Caller:
    """Work that was started earlier runs with its starter's access as it is now."""
    if not user_id:
        return SYSTEM
    user = ctx.db.get(User, user_id)
    return user.as_caller if user else ANONYMOUS


def avatar_url(email: str) -> str:
    return f"https://www.gravatar.com/avatar/{hashlib.sha256(email.encode()).hexdigest()}?s=48&d=identicon"
