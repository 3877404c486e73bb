from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from siteops_core.base.schemas import Id, Input, Name, OptionalId, Reply, UnixTime, if_given
from siteops_core.sites.fields import HomeUrl

Notes = Annotated[str, Field(max_length=10_000), BeforeValidator(lambda value: value or "")]


class NewRequest(Input):
    ignored = ("step", "processing_at", "ready_at", "url", "user_id", "show")

    name: Name
    account_id: Id
    notes: Notes = ""
    created_at: OptionalId = None
    """Unix seconds; by default now. If the caller has a request with this time, the next free second is taken."""


class RequestKey(Input):
    ignored = ("name", "account_id", "notes", "step", "processing_at", "ready_at", "url", "user_id", "show")

    user_id: OptionalId = None
    """By default the caller."""
    created_at: Id


class RequestFields(RequestKey):
    name: Name | None = None
    notes: Notes | None = None
    url: HomeUrl | None = None
    """Where the finished site is. Only an administrator may change it."""


class AddRequest(Input):
    request: NewRequest


class ChooseRequest(Input):
    request: RequestKey


class ChangeRequest(Input):
    request: RequestFields


class ShownRequest(Reply):
    name: str
    account_id: int
    user_id: int
    notes: str
    url: str
    step: int
    """1 requested, 2 being prepared, 3 ready, 4 finished."""
    created_at: int
    processing_at: UnixTime | None = if_given()
    ready_at: UnixTime | None = if_given()
    show: Literal[False] = False
