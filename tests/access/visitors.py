from dataclasses import dataclass

from siteops_core.base.caller import Right


@dataclass(frozen=True)
class Visitor:
    name: str
    client: object
    rights: frozenset = frozenset({Right.PUBLIC})
    """In the victim's account."""
    is_signed_in: bool = True
    is_member: bool = False


def code_of(reply):
    return reply.json.get("code") if reply.status_code >= 400 and reply.content_type == "application/json" else None
