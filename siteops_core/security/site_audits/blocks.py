"""What a report is made of. Every value here is text, and is never taken for markup."""

from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field

from siteops_core.base.schemas import BlankIsEmptyList, FromJsonText, Input, NumberAsText, blank_is

Item = TypeVar("Item")
Words = Annotated[str, Field(max_length=200_000), NumberAsText, blank_is("")]
Several = Annotated[list[Item], Field(max_length=2_000), FromJsonText, BlankIsEmptyList]


class Part(Input):
    model_config = ConfigDict(serialize_by_alias=True)


class Check(Part):
    icon: Literal["pass", "warn", "fail"] = "pass"
    label: Words


class Setting(Part):
    key: Words
    value: Words = ""
    status: Words = ""


class Administrator(Part):
    user_id: int | Words = ""
    username: Words
    email: Words = ""
    registered: Words = ""


class Event(Part):
    timestamp: Words = ""
    type: Words = ""
    description: Words


class Metric(Part):
    label: Words
    value: Words
    tone: Words = Field(default="", alias="class")


class Indicator(Part):
    label: Words = ""
    value: Words


class Line(Part):
    type: Words = ""
    text: Words


class Bar(Part):
    label: Words
    value: Annotated[float, Field(ge=0, lt=1e18)]


def _bare_text_is(field: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {field: value} if isinstance(value, str) else value)


class _Block(Part):
    label: Words = ""


class TextBlock(_Block):
    type: Literal["prose", "code", "callout", "file-tree", "evidence"]
    content: Words
    variant: Words = ""


class TableBlock(_Block):
    type: Literal["table"]
    headers: Several[Words] = []
    rows: Several[Several[Words]]


class DiffBlock(_Block):
    type: Literal["diff"]
    lines: Several[Line]


class StatsBlock(_Block):
    type: Literal["stats"]
    items: Several[Metric]


class CheckListBlock(_Block):
    type: Literal["check-list"]
    items: Several[Annotated[Check, _bare_text_is("label")]]


class IndicatorsBlock(_Block):
    type: Literal["ioc-list"]
    items: Several[Annotated[Indicator, _bare_text_is("value")]]


class TimelineBlock(_Block):
    type: Literal["timeline"]
    events: Several[Event]


class BarChartBlock(_Block):
    type: Literal["bar-chart"]
    bars: Several[Bar]


Block = Annotated[
    TextBlock | TableBlock | DiffBlock | StatsBlock | CheckListBlock | IndicatorsBlock | TimelineBlock | BarChartBlock,
    Field(discriminator="type"),
]


class Section(Part):
    title: Words
    description: Words = ""
    content: Several[Block] = []


class Parts(Part):
    scan_checks: Several[Check] = []
    site_config: Several[Setting] = []
    admin_accounts: Several[Administrator] = []
    timeline_events: Several[Event] = []
    dashboard_metrics: Several[Metric] = []
    sections: Several[Section] = []
    section_order: Several[Words] = []
    """`scan-results`, `findings`, `admin-accounts`, `site-config`, `timeline`, or a section's title as a slug."""
