"""The field types of sites and environments, each as lenient as it can be without guessing."""

import ipaddress
import re
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from siteops_core.base.patterns import matching, split_at
from siteops_core.base.schemas import (
    BlankIsEmptyList,
    FromJsonText,
    Input,
    Name,
    NullIsBlank,
    NumberAsText,
    Secret,
    Text,
)

ROUTES_BESIDE_SLUGS = ("bulk-tools", "cli", "environments", "fetch", "update")


def name_from_url(url: str) -> str:
    return re.sub(r"^(https?://)?(www\.)?", "", url, flags=re.IGNORECASE).rstrip("/")


def slug_from_name(name: str) -> str:
    """A slug that `Slug` accepts, whatever the name."""
    slug = re.sub(r"[^a-z0-9]", "", name.lower())[:50]
    return f"site{slug}" if len(slug) < 3 or slug.isdigit() or slug in ROUTES_BESIDE_SLUGS else slug


def _site_name(text: str) -> str:
    if name := name_from_url(text) if "://" in text else text:
        return name
    raise ValueError("must not be empty")


def _slug(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{2,62}", text):
        raise ValueError("must be 3 to 63 letters, digits and hyphens, and not start with a hyphen")
    if text.isdigit():
        raise ValueError("must not be all digits, which would read as a site id")
    if text in ROUTES_BESIDE_SLUGS:
        raise ValueError(f"must not be {text}, which is the name of a route")
    return text


@lru_cache(maxsize=4096)  # A large import names the same servers again and again.
def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text.strip("[]")))
    except ValueError:
        if text and not re.fullmatch(r"\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?", text):
            raise ValueError("must be a host name or an IP address, with no scheme, user or port") from None
        return text.lower()


def _home_url(text: str) -> str:
    if text and not re.fullmatch(r"https?://[^\s/?#@\\<>\"]+(/[^\s<>\"]*)?", text, re.IGNORECASE):
        raise ValueError("must be an http or https address")
    return text


def _program(text: str) -> str:
    if text and not re.fullmatch(r"/[^\s]*[^\s/]|[A-Za-z0-9][A-Za-z0-9._-]*", text):
        raise ValueError("must be a name such as php8.3 or a full path such as /usr/bin/php8.3, with no options")
    return text


def _port(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return 22 if value in ("", None) else value


_Lowered = StringConstraints(strip_whitespace=True, to_lower=True)

Password = Annotated[Secret, NumberAsText, NullIsBlank]
SiteName = Annotated[Name, AfterValidator(_site_name)]
Slug = Annotated[str, _Lowered, AfterValidator(_slug)]
QueueName = Annotated[str, _Lowered, matching(r"^[A-Za-z0-9_-]{1,40}$", "must be 1 to 40 letters, digits, _ and -")]
Address = Annotated[Text, AfterValidator(_address)]
Program = Annotated[Text, Field(max_length=1000), AfterValidator(_program)]
Port = Annotated[int, Field(ge=1, le=65535), BeforeValidator(_port)]
Protocol = Annotated[Literal["sftp", "ssh", "ftp"], BeforeValidator(lambda value: str(value or "sftp").lower())]
HomeUrl = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_home_url)]
SlugList = Annotated[list[Name], Field(max_length=1000), split_at(",")]
EnvironmentName = Annotated[
    str,
    StringConstraints(strip_whitespace=True),
    matching(
        r"^[A-Za-z][A-Za-z0-9-]{0,39}$", "must be Production, Staging, or another name of letters, digits and hyphens"
    ),
    AfterValidator(str.capitalize),
]


class Variable(Input):
    key: Annotated[
        str,
        StringConstraints(strip_whitespace=True),
        matching(r"^[A-Za-z_][A-Za-z0-9_]{0,99}$", "must be letters, digits and _, and not begin with a digit"),
    ]
    value: Password = ""


Variables = Annotated[list[Variable], Field(max_length=100), FromJsonText, BlankIsEmptyList]
