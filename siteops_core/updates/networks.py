"""On a multisite network, a plugin or theme may run on some of its sites and not on the main one."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from siteops_core.jobs.work import Failed
from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.php import run_php

MOST_SITES = 25
_Short = Annotated[str, Field(max_length=2000)]


class Subsite(BaseModel):
    home_url: _Short
    core_url: _Short


class Network(BaseModel):
    sites: Annotated[list[Subsite], Field(max_length=MOST_SITES)] = []
    """Those to check beside the main site."""
    left_out: list[_Short] = []
    """What runs only on other sites than these, by names such as `plugin akismet`."""


def network_of(connection: SiteConnection) -> Network:
    answer = run_php(connection, Path(__file__).parent / "remote/network.php", {"most": MOST_SITES})
    try:
        return Network.model_validate(answer)
    except ValidationError:
        raise Failed("The site's answer holds no list of its network's sites.") from None
