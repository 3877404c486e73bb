"""Accounts, users, invites and signing in."""

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.organization.accounts.models import Account, Invite
from tests.access import OWNER_ONLY, Sample, record
from tests.harness.browsers import Browser


@record("member_id", Right.VIEW_BILLING)
def colleague(tenant):
    mark = tenant.mark(Right.VIEW_BILLING)
    tenant.owner.put(f"/accounts/{tenant.account_id}/defaults", {"email": f"{mark}@example.test"})
    with tenant.siteops.installation.writing() as ctx:
        account = ctx.db.get_one(Account, tenant.account_id)
        account.plan = {"name": mark} | account.plan
    return tenant.siteops.user(mark, account=tenant.account_id, level="sites-only").user_id


record("person_id", OWNER_ONLY)(lambda tenant: tenant.owner.user_id)


@record("invite_id", Right.VIEW_BILLING)
def invite(tenant):
    email = f"invited-{tenant.mark(Right.VIEW_BILLING)}@example.test"
    tenant.owner.post(f"/accounts/{tenant.account_id}/invites", {"invite": email})
    with tenant.siteops.installation.reading() as ctx:
        return ctx.db.scalar(select(Invite.invite_id).filter_by(email=email))


@record("application_password_uuid", OWNER_ONLY)
def application_password(tenant):
    return tenant.owner.post("/me/application-passwords", {"name": tenant.mark(OWNER_ONLY)})["uuid"]


@record("session_hash", OWNER_ONLY)
def session(tenant):
    tenant.browser = Browser.of(tenant.siteops, tenant.owner, user_agent=tenant.mark(OWNER_ONLY))
    return tenant.browser.get("/sessions")["sessions"][0]["hash"]


_GUEST = {"email": "guest@example.test"}
_GUESSED_INVITE = {"account": "{account_id}", "token": "0" * 48}
_PASSWORD = {"password": "a new password 1"}
SAMPLES = {
    "POST /cli/connect": Sample({}, answers=403),
    "PUT /accounts/{account_id}": Sample({"account": {"name": "Renamed", "billing_user_id": "{member_id}"}}),
    "PUT /accounts/{account_id}/users/{member_id}/level": Sample({"level": "full-billing"}),
    "POST /accounts/{account_id}/invites": Sample({"invite": "guest@example.test"}),
    "GET /invites": Sample(query=_GUESSED_INVITE, answers=404),
    "POST /invites/accept": Sample(_GUESSED_INVITE, answers=404),
    "POST /sites/{site_id}/invite": Sample(_GUEST),
    "POST /sites/{site_id}/grant-access": [
        Sample(_GUEST),
        Sample({"user_id": "{member_id}"}),
        Sample({"account_ids": ["{account_id}"]}),
    ],
    "POST /login": [
        Sample({"command": "signOut"}, answers=401),
        Sample({"command": "createAccount", "login": _PASSWORD, "invite": _GUESSED_INVITE}, answers=404),
    ],
    "GET /login/nonce": Sample(answers=401),
    "GET /verify-login": Sample(query={"user": "{person_id}", "token": "0" * 64}),
    "GET /welcome": Sample(),
    "GET /sign-up": Sample(query=_GUESSED_INVITE, answers=404),
    "POST /sign-up": Sample(_GUESSED_INVITE | _PASSWORD, answers=404),
    "GET /set-password": Sample(query={"token": "guessed"}, answers=404),
    "POST /set-password": Sample({"token": "guessed", **_PASSWORD}, answers=404),
    "GET /confirm-email": Sample(query={"token": "guessed"}, answers=404),
    "POST /confirm-email": Sample({"token": "guessed"}, answers=404),
    "GET /email/subscription": Sample(query={"id": "{person_id}", "token": "guessed", "action": "subscribe"}),
    "POST /me/email-subscriber": Sample({"enabled": True}),
    "POST /me/legacy-ui": Sample({"enabled": True}),
    "POST /me/pins": Sample([{"site_id": "{site_id}", "environment_id": "{environment_id}"}], skips=True),
    "PUT /me/profile": Sample({"display_name": "Renamed"}),
    "POST /me/tfa_validate": Sample({"token": "000000"}),
    "DELETE /me/application-passwords/{uuid}": Sample(path={"uuid": "{application_password_uuid}"}),
    "DELETE /sessions": [Sample({"hash": "{session_hash}"}), Sample({"all_others": True})],
}
