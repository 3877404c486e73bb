from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from siteops_core.base.patterns import NoControls, matching
from siteops_core.base.schemas import BlankIsEmptyList, BlankIsNone, Input, Line, Reply, Secret, TimeText
from siteops_core.sites.pages import MOST_PAGES, as_path

PagePath = Annotated[str, StringConstraints(max_length=2048), NoControls, AfterValidator(as_path)]


class PageChoice(Input):
    page: PagePath


class BasicLogin(Input):
    username: Annotated[Line, matching("^[^:]*$", "must not hold a colon")] = ""
    password: Secret = ""


class CaptureChoices(Input):
    pages: Annotated[
        list[Annotated[PageChoice, BeforeValidator(lambda each: {"page": each} if isinstance(each, str) else each)]],
        Field(max_length=MOST_PAGES),
        BlankIsEmptyList,
    ]
    auth: Annotated[BasicLogin | None, BlankIsNone] = None
    """Left out, the stored one stays. An empty username removes it."""


class CapturedPage(Reply):
    name: str
    image: str
    image_url: str


class CaptureRecord(Reply):
    capture_id: int
    site_id: int
    environment_id: int
    created_at: TimeText
    created_at_friendly: str
    git_commit: str
    image_base_url: str
    pages: list[CapturedPage]
