"""The rows of accounts and of their members."""

from functools import lru_cache

from pydantic_core import from_json, to_json

from siteops_core.base.context import Context
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.accounts.metrics import account_counts
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.sites.ingest.columns import Row, as_text, read, text_query

_ACCOUNTS = text_query(Account, "account_id name defaults plan")
_MEMBERS = text_query(Membership, "account_id user_id level", account_user_id=as_text(Membership.membership_id))


def account_and_member_rows(ctx: Context, account_id: int | None = None) -> tuple[list[Row], list[Row]]:
    accounts = read(ctx, _ACCOUNTS, *([Account.account_id == account_id] if account_id else []))
    members = read(ctx, _MEMBERS, *([Membership.account_id == account_id] if account_id else []))
    owners = {row["account_id"]: row["user_id"] for row in members if row["level"] == Level.OWNER}
    metrics = account_counts(ctx, [int(row["account_id"]) for row in accounts])
    for row in accounts:
        row["billing_user_id"] = owners.get(row["account_id"], "0")
        row["defaults"] = _with_the_usual(row["defaults"])
        row["plan"] = to_json(from_json(row["plan"]) | {"billing_user_id": owners.get(row["account_id"], "")}).decode()
        row["metrics"] = to_json(metrics[int(row["account_id"])]).decode()
        row["status"] = "active"
    return accounts, members


@lru_cache(maxsize=1000)
def _with_the_usual(defaults: str) -> str:
    return to_json(Defaults().model_dump() | from_json(defaults)).decode()
