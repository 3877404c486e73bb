"""Links for setting a password. Each is tied to the present password and address, so using one ends them all."""

from datetime import timedelta

from sqlalchemy import delete

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.secrets import token_hash
from siteops_core.base.signing import sign, signed_value
from siteops_core.base.stored_values import api_url
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.sign_in.locations import locate, trust
from siteops_core.organization.sign_in.models import Credentials
from siteops_core.organization.sign_in.passwords import locked_credentials, set_password
from siteops_core.organization.users.identity import user_named
from siteops_core.organization.users.models import ApplicationPassword, User
from siteops_core.organization.users.throttle import Limit

RESET_LIFETIME = timedelta(hours=1)
FIRST_LIFETIME = timedelta(days=7)


def password_link(ctx: Context, user: User, lifetime: timedelta) -> str:
    token = sign(ctx, "set-password", [user.user_id, _state(ctx, user)], until=now() + lifetime)
    return api_url(ctx, f"/set-password?token={token}")


def mail_reset_link(ctx: Context, login: str) -> None:
    """Past a limit it sends nothing and says nothing. The user then has a recent link, which still works."""
    user = user_named(ctx, login)
    mails = Limit(f"reset mails to {_state(ctx, user) if user else 'nobody'}", 3)
    if mails.count(ctx)[0] <= mails.most and user:
        said = "Someone asked to reset your password. The link works once, for an hour. If it was not you, do nothing."
        link = Button("Choose a new password", password_link(ctx, user, RESET_LIFETIME))
        subject = f"Reset your {configuration(ctx).name} password"
        send_mail(ctx, [user.email], Mail(subject, [said], {"Username": user.username}, button=link))


def mail_first_link(ctx: Context, user: User) -> None:
    said = f"A login has been made for you. The link works once, for {FIRST_LIFETIME.days} days."
    link = Button("Choose a password", password_link(ctx, user, FIRST_LIFETIME))
    subject = f"Welcome to {configuration(ctx).name}"
    send_mail(ctx, [user.email], Mail(subject, [said], {"Username": user.username}, button=link))


def link_holder(ctx: Context, token: str) -> User:
    user_id, state = signed_value(ctx, "set-password", token) or (0, "")
    if (user := ctx.db.get(User, user_id)) and state == _state(ctx, user):
        return user
    raise NotFound("This link has been used, or has expired. Ask for a new one.")


def finish_reset(ctx: Context, token: str, password_hash: str) -> User:
    user = link_holder(ctx, token)
    locked_credentials(ctx, user)
    link_holder(ctx, token)  # Again under the lock, for a link that is used twice at once.
    set_password(ctx, user, password_hash)
    trust(ctx, user.user_id, locate(ctx).key)
    if user.earlier_email:
        # The mailbox's owner may be another person than the one who typed its address.
        ctx.db.execute(delete(ApplicationPassword).filter_by(user_id=user.user_id))
        user.earlier_email = None
    return user


def _state(ctx: Context, user: User) -> str:
    credentials = ctx.db.get(Credentials, user.user_id)
    return token_hash(f"{user.email} {credentials.password_hash if credentials else ''}")[:24]
