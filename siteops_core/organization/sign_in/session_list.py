"""A user's browser sessions, as they are shown to that user."""

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.organization.sign_in.models import BrowserSession
from siteops_core.organization.sign_in.schemas import SessionRecord

# In order: each browser also names those that it descends from.
BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}
SYSTEMS = {
    "iPhone": "iOS",
    "iPad": "iOS",
    "Android": "Android",
    "Windows": "Windows",
    "Mac OS X": "macOS",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


def session_records(ctx: Context, current: str) -> list[SessionRecord]:
    sessions = ctx.db.scalars(
        select(BrowserSession)
        .where(BrowserSession.user_id == ctx.caller.user_id, BrowserSession.expires_at > now())
        .order_by(BrowserSession.token_hash != current, BrowserSession.created_at.desc())
    )
    return [
        SessionRecord(
            **each.location,
            id=each.token_hash[:16],
            hash=each.token_hash,
            ip=each.address,
            ua_browser=_first_named(BROWSERS, each.user_agent),
            ua_os=_first_named(SYSTEMS, each.user_agent),
            ua_raw=each.user_agent,
            login_at=each.created_at,
            expires_at=each.expires_at,
            is_current=each.token_hash == current,
        )
        for each in sessions
    ]


def _first_named(names: dict[str, str], user_agent: str) -> str:
    return next((name for sign, name in names.items() if sign in user_agent), "Unknown")
