import re
from typing import Annotated
from urllib.parse import unquote

import idna
from pydantic import AfterValidator, BeforeValidator, Field

from siteops_core.base.schemas import BlankIsNone, Email, Flag, Id, Input, Line, Reply


def _address(text: str) -> str:
    parts = re.fullmatch(r"(?i)(https?://)?([^/:\s]+)(:[0-9]{1,5})?((?:/[\w~%+-][\w.~%+-]*)*)/*", text)
    try:
        host = idna.encode(parts[2].removesuffix("."), uts46=True).decode() if parts else ""
    except idna.IDNAError:
        host = ""
    if not (parts and "." in host):
        raise ValueError("must be a domain such as example.com, or an address such as https://example.com/blog")
    return f"{(parts[1] or '').lower()}{host}{parts[3] or ''}{parts[4]}"


def _zip_url(text: str) -> str:
    url = (text if "://" in text else unquote(text)).strip()
    if not re.match(r"(?i)https?://[^/\s]", url):
        raise ValueError("must be the http or https URL of a zip")
    return url


class Forceable(Input):
    force: Flag = False
    """Go on although production has newer data, or although HTTPS does not answer."""


class DeployInputs(Forceable):
    value: Annotated[Email | None, BeforeValidator(lambda value: value or None)] = None
    """Whom to mail when it is done."""


class CopyInputs(Forceable):
    value: Id
    """The site whose Production is replaced."""


class MigrateInputs(Forceable):
    value: Annotated[str, Field(max_length=8000), AfterValidator(_zip_url)]
    update_urls: Annotated[bool | None, BlankIsNone] = None


class LaunchInputs(Input):
    value: Annotated[Line, AfterValidator(_address)]


class Push(Forceable):
    source_environment_id: Id
    target_environment_id: Id


class PushStarted(Reply):
    operation_id: str
    """The same as `token`."""
    token: str
    """Of the job, to follow at `/my-jobs/{token}`."""
    message: str
