from typing import Annotated, Literal

from pydantic import Field

from siteops_core.base.schemas import Input, Line, Name, Reply, TimeText, if_given

Body = Annotated[str, Field(min_length=1, max_length=200_000)]
Tone = Literal["green", "amber"]


class NewPost(Input):
    title: Name
    body: Body
    """Markdown."""
    published: bool = False
    """The first time that it is true, every subscriber is mailed."""


class PostChange(Input):
    title: Name | None = None
    body: Body | None = None
    published: bool | None = None


class ListedPost(Reply):
    newsletter_id: int
    title: str
    published: bool
    created_at: TimeText
    mailed_at: TimeText | None
    mailed_to: int


class Row(Reply):
    label: str
    value: str


class InputField(Reply):
    name: str
    label: str
    type: str


class Offer(Reply):
    """A button: POST `body`, with what is typed into `fields`, to `route`."""

    label: str
    route: str
    body: dict[str, str]
    confirm: str | None = if_given()
    danger: bool | None = if_given()
    fields: list[InputField] | None = if_given()


class PostStatus(ListedPost):
    body: str
    summary: str
    tone: Tone
    rows: list[Row]
    actions: list[Offer]


class Sending(Input):
    send_to: Line = ""
    """`preview` (the caller), `custom` (`email`), `editors` (the administrators) or `all` (the subscribers)."""
    email: Line = ""


class Sent(Reply):
    message: str
    status: PostStatus
