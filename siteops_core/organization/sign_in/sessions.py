"""Browser sessions. A cookie proves nothing by itself: each call must add the nonce, which other sites cannot read."""

import re
import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from pyramid.request import Request
from pyramid.response import Response
from sqlalchemy import bindparam, delete, select

from siteops_core.base.caller import Caller
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.secrets import same_secret, token_hash
from siteops_core.base.signing import sign, signed_value
from siteops_core.base.stored_values import public_url
from siteops_core.base.web.endpoints import authenticator
from siteops_core.base.web.inputs import read_query
from siteops_core.organization.sign_in.locations import locate
from siteops_core.organization.sign_in.models import BrowserSession
from siteops_core.organization.users.models import CALLER_COLUMNS, User, caller_from

SESSION_COOKIE = "siteops_session"
BROWSER_COOKIE = "siteops_browser"
NONCE_HEADER = "X-WP-Nonce"
LIFETIME = timedelta(days=14)
BROWSER_LIFETIME = timedelta(days=365)

_HOLDER = (
    select(*CALLER_COLUMNS)
    .join(BrowserSession)
    .where(BrowserSession.token_hash == bindparam("hash"), BrowserSession.expires_at > bindparam("now"))
)


@dataclass(frozen=True)
class Cookie:
    token: str

    @classmethod
    def of(cls, request: Request) -> "Cookie":
        return cls(_read_cookie(request, SESSION_COOKIE))

    @property
    def hash(self) -> str:
        return token_hash(self.token)

    @property
    def nonce(self) -> str:
        """Made from the cookie, so the database holds neither."""
        return token_hash(f"nonce {self.token}")[:32]

    def holder(self, ctx: Context) -> Caller | None:
        row = ctx.db.connection().execute(_HOLDER, {"hash": self.hash, "now": now()}).first() if self.token else None
        return caller_from(row, in_dashboard=True) if row else None


@authenticator(rank=2)
def cookie_authentication(ctx: Context, request: Request) -> Caller | None:
    if not (cookie := Cookie.of(request)).token:
        return None
    in_query = read_query(request).get("_wpnonce") if request.method == "GET" else None
    nonce = request.headers.get(NONCE_HEADER) or in_query
    return cookie.holder(ctx) if isinstance(nonce, str) and same_secret(nonce, cookie.nonce) else None


def current_session(ctx: Context, request: Request) -> str:
    """Its hash; empty under Basic authentication."""
    return Cookie.of(request).hash if ctx.caller.in_dashboard else ""


def start_session(ctx: Context, request: Request, user: User) -> Cookie:
    cookie = Cookie(secrets.token_urlsafe(32))
    is_expired = (BrowserSession.user_id == user.user_id) & (BrowserSession.expires_at < now())
    ctx.db.execute(delete(BrowserSession).where(is_expired | (BrowserSession.token_hash == Cookie.of(request).hash)))
    session = BrowserSession(
        token_hash=cookie.hash,
        user_id=user.user_id,
        address=ctx.address or "",
        user_agent=request.headers.get("User-Agent", "").replace("\0", "")[:500],
        location=locate(ctx).model_dump(),
        expires_at=now() + LIFETIME,
    )
    ctx.db.add(session)
    _set_cookie(ctx, request, SESSION_COOKIE, cookie.token, LIFETIME)
    remember_browser(ctx, request, user)
    return cookie


def sign_out(ctx: Context, request: Request) -> None:
    ctx.db.execute(delete(BrowserSession).filter_by(token_hash=current_session(ctx, request)))
    _set_cookie(ctx, request, SESSION_COOKIE, "", timedelta(0))


def end_sessions(ctx: Context, user_id: int, *, keep: str, only: str | None = None) -> int:
    ending = delete(BrowserSession).where(BrowserSession.user_id == user_id, BrowserSession.token_hash != keep)
    if only is not None:
        ending = ending.filter_by(token_hash=only)
    return sum(expiry > now() for expiry in ctx.db.scalars(ending.returning(BrowserSession.expires_at)))


def remember_browser(ctx: Context, request: Request, user: User) -> None:
    """A browser that the user has signed in with gets its own count of failures, which no stranger can fill."""
    proof = sign(ctx, "browser", [user.user_id, secrets.token_hex(8)], until=now() + BROWSER_LIFETIME)
    _set_cookie(ctx, request, BROWSER_COOKIE, proof, BROWSER_LIFETIME)


def remembered_browser(ctx: Context, request: Request, user: User | None) -> str | None:
    proof = signed_value(ctx, "browser", _read_cookie(request, BROWSER_COOKIE))
    return str(proof[1]) if user and proof and proof[0] == user.user_id else None


def refuse_other_sites(ctx: Context, request: Request) -> None:
    """For calls that have no nonce yet. Another site's form could otherwise sign a visitor in as someone else."""
    fetched_by, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    ours = (
        f"{scheme}://{host}"
        for scheme in ("http", "https")
        for host in (request.host, urlsplit(public_url(ctx)).netloc)
    )
    if fetched_by not in ("same-origin", "none") and (fetched_by or (origin and origin not in ours)):
        raise Forbidden("This works only from the service's own pages.", code="cross_site")


def _read_cookie(request: Request, name: str) -> str:
    """WebOb would fail on any other program's cookie on this host that is not UTF-8."""
    found = re.search(rf"(?:^|; ?){name}=([\w.-]+)", request.environ.get("HTTP_COOKIE", ""))
    return found[1] if found else ""


def _set_cookie(ctx: Context, request: Request, name: str, value: str, lifetime: timedelta) -> None:
    is_secure = public_url(ctx).startswith("https:")

    def add(_: Request, response: Response) -> None:
        response.set_cookie(name, value, max_age=lifetime, secure=is_secure, httponly=True, samesite="Lax")

    ctx.after_commit(lambda: request.add_response_callback(add))
