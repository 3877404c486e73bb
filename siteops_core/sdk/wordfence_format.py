"""Reads the format of Wordfence Intelligence's feeds, in which advisories are also passed around as files."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Annotated, Any, Literal

import ijson
from pydantic import BeforeValidator, Field, ValidationError

from siteops_core.sdk.advisories import Advisory, AffectedRange
from siteops_core.sdk.drivers import Values
from siteops_core.sdk.errors import VendorUnavailable

_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_DEEPEST = 32
_MOST_PARTS = 200_000
"""Of one record. A real one has about a hundred."""
# PHP writes an empty map as [].
_EmptyIsNone = BeforeValidator(lambda value: value or None)
_Text = Annotated[str, BeforeValidator(lambda value: value.replace("\0", "") if type(value) is str else value or "")]
_Version = Annotated[str, Field(pattern=r"^[^\x00]{1,100}$")]


class _Range(Values):
    from_version: _Version
    from_inclusive: bool
    to_version: _Version
    to_inclusive: bool


class _Software(Values):
    type: Literal["core", "plugin", "theme"]
    slug: Annotated[_Text, Field(max_length=255)]
    affected_versions: Annotated[dict[str, _Range] | None, _EmptyIsNone]
    patched_versions: list[_Text] | None = None
    remediation: _Text = ""


class _Cvss(Values):
    score: Annotated[float, Field(ge=0, le=10)] | None = None
    rating: _Text = ""


class _Cwe(Values):
    name: _Text = ""


class _Record(Values):
    title: _Text
    software: list[_Software]
    informational: bool | None = None
    description: _Text = ""
    references: list[_Text] | None = None
    cwe: Annotated[_Cwe | None, _EmptyIsNone] = None
    cvss: Annotated[_Cvss | None, _EmptyIsNone] = None
    cve: _Text = ""
    published: Annotated[datetime | None, _EmptyIsNone] = None
    copyrights: Annotated[dict[str, Any] | None, _EmptyIsNone] = None


def read_wordfence_feed(file: IO[bytes], *, provider: str = "") -> Iterator[Advisory]:
    """Stream the records that are not merely informational. Raises `VendorUnavailable` if any part is unreadable."""
    key = None
    try:
        for key, value in _entries(file, provider):
            if not (record := _Record.model_validate(value)).informational:
                yield _advisory(key.replace("\0", "")[:255], record)
    except (ijson.JSONError, UnicodeError):
        raise VendorUnavailable("The feed is not valid JSON, or is cut short.", provider=provider) from None
    except ValidationError as error:
        place = ".".join(map(str, (key, *error.errors()[0]["loc"])))[:200]
        raise VendorUnavailable(f"The feed has an unexpected shape at {place}.", provider=provider) from None
    if key is None:
        raise VendorUnavailable("The feed holds no advisories.", provider=provider)


def _entries(file: IO[bytes], provider: str) -> Iterator[tuple[str, Any]]:
    """As `ijson.kvitems`, whose memory grows with the square of the depth."""
    events = ijson.basic_parse(file, use_float=True)
    if next(events)[0] != "start_map":
        return
    for kind, key in events:
        if kind != "map_key":
            continue
        builder, depth = ijson.ObjectBuilder(), 0
        for count, (event, value) in enumerate(events):
            builder.event(event, value)
            depth += _NESTING.get(event, 0)
            if not depth:
                break
            if depth > _DEEPEST or count > _MOST_PARTS:
                limit = f"is nested more than {_DEEPEST} deep, or has over {_MOST_PARTS:,} parts"
                raise VendorUnavailable(f"The feed's record {key[:100]} {limit}.", provider=provider)
        yield key, builder.value


def _advisory(key: str, record: _Record) -> Advisory:
    links = [link for link in record.references or () if link.startswith(("https://", "http://"))]
    own_page = next((link for link in links if link.startswith("https://www.wordfence.com/")), None)
    published = record.published
    return Advisory(
        id=key,
        title=record.title,
        severity=_severity(record.cvss or _Cvss()),
        ranges=[each for software in record.software for each in _ranges(software)],
        description=record.description,
        vuln_type=record.cwe.name if record.cwe else "",
        cve=record.cve,
        cvss_score=record.cvss.score if record.cvss else None,
        link=own_page or next(iter(links), ""),
        published_at=published and published.replace(tzinfo=published.tzinfo or UTC),
        copyrights=record.copyrights or {},
    )


def _severity(cvss: _Cvss) -> Literal["critical", "high", "medium", "low"] | None:
    """By the rating, or else by the bands of CVSS 3."""
    score = {"critical": 9, "high": 7, "medium": 4, "low": 0, "none": 0}.get(cvss.rating.lower(), cvss.score)
    if score is None:
        return None
    return "critical" if score >= 9 else "high" if score >= 7 else "medium" if score >= 4 else "low"


def _ranges(software: _Software) -> Iterator[AffectedRange]:
    for each in (software.affected_versions or {}).values():
        yield AffectedRange(
            type=software.type,
            slug=software.slug,
            lowest=None if each.from_version == "*" else each.from_version,
            includes_lowest=each.from_inclusive,
            highest=None if each.to_version == "*" else each.to_version,
            includes_highest=each.to_inclusive,
            patched_versions=software.patched_versions or (),
            remediation=software.remediation,
        )
