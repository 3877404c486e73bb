from siteops_core.base.schemas import Reply, TimeText


class UserRecord(Reply):
    user_id: int
    username: str
    name: str
    first_name: str
    last_name: str
    email: str
    roles: list[str]
    account_ids: list[int]
    created_at: TimeText
