"""The rows of accounts and of their members."""

from pydantic_core import from_json, to_json

from siteops_core.base.context import Context
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.accounts.metrics import account_metrics
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.sites.ingest.columns import Row, as_text, read, text_query

_ACCOUNTS = text_query(Account, "account_id name defaults plan")
_MEMBERS = text_query(Membership, "account_id user_id level", account_user_id=as_text(Membership.membership_id))


def account_and_member_rows(ctx: Context, account_id: int | None = None) -> tuple[list[Row], list[Row]]:
    accounts = read(ctx, _ACCOUNTS, *([Account.account_id == account_id] if account_id else []))
    members = read(ctx, _MEMBERS, *([Membership.account_id == account_id] if account_id else []))
    owners = {row["account_id"]: row["user_id"] for row in members if row["level"] == Level.OWNER}
    metrics = account_metrics(ctx, [int(row["account_id"]) for row in accounts])
    no_defaults = Defaults().model_dump()
    for row in accounts:
        row["billing_user_id"] = owners.get(row["account_id"], "0")
        row["defaults"] = to_json(no_defaults | from_json(row["defaults"])).decode()
        row["plan"] = to_json(from_json(row["plan"]) | {"billing_user_id": owners.get(row["account_id"], "")}).decode()
        row["metrics"] = metrics[int(row["account_id"])].model_dump_json()
        row["status"] = "active"
    return accounts, members
