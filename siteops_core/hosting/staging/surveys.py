"""What a copy has to know of each side: addresses, and folders that must stay where they are."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection
from siteops_core.sites.models import Environment
from siteops_core.wordpress.mu_plugins import OWN_MU_PLUGINS
from siteops_core.wordpress.transfer.dumping import DATABASE
from siteops_core.wordpress.transfer.frames import checking_answer, stream_php
from siteops_core.wordpress.transfer.layout import Layout, find_layout

REMOTE = Path(__file__).parent / "remote"
ORIGIN_OPTION = "siteops_copied_from"
_SHARED = (*DATABASE, *(REMOTE / name for name in ("tables.php", "replacer.php", "replace_file.php")))
_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?:/[\w.~%+-]+)*", re.IGNORECASE)

StagedTables = Mapping[str, str] | None
"""Tables that wait beside the live ones, or None for the live ones."""
Address = Annotated[str, AfterValidator(lambda text: text if len(text) < 300 and _ADDRESS.fullmatch(text) else "")]
"""Empty unless it is fit to be written into a site, as it is."""


class Origin(BaseModel):
    """Kept in a copy's own database, so that it goes back in time with a restore."""

    environment_id: int
    copy_id: Annotated[str, Field(pattern=r"^[0-9a-f]{0,32}$")] = ""


class Survey(BaseModel):
    """What is `fixed` comes from wp-config.php, and overrules what is `stored` in the database."""

    stored_home: Address
    stored_siteurl: Address
    fixed_home: Address
    fixed_siteurl: Address
    fixed_content_url: Address
    fixed_network: str
    is_network: bool
    blog_public: str | None
    identity: str
    origin: str | None
    own_plugins: list[Annotated[str, Field(pattern=r"^[^/]+$")]]
    private_paths: list[str]
    """The configuration, and other sites in this one's folders."""

    @property
    def home(self) -> str:
        return self.fixed_home or self.stored_home

    @property
    def siteurl(self) -> str:
        return self.fixed_siteurl or self.stored_siteurl

    def copied_from(self, environment: Environment) -> Origin | None:
        with suppress(ValidationError):
            origin = Origin.model_validate_json(self.origin or "")
            if origin.environment_id == environment.environment_id:
                return origin
        return None


@dataclass(frozen=True)
class Side:
    """An environment as it was found."""

    environment: Environment
    connection: SiteConnection
    layout: Layout
    survey: Survey

    @property
    def home(self) -> str:
        """A site that is not installed yet may have its address only in our records."""
        recorded = self.environment.home_url.rstrip("/")
        return self.survey.home or (recorded if _ADDRESS.fullmatch(recorded) else "")


def look_at(work: Work, environment: Environment) -> Side:
    connection = work.connect(environment.environment_id)
    return Side(environment, connection, find_layout(connection), survey_of(connection))


def survey_of(connection: SiteConnection, tables: StagedTables = None) -> Survey:
    found = run_on_tables(connection, "survey.php", tables, origin_option=ORIGIN_OPTION, own_plugins=OWN_MU_PLUGINS)
    with checking_answer():
        return Survey.model_validate(found)


def run_on_tables(connection: SiteConnection, script: str, tables: StagedTables = None, **arguments: object) -> Any:
    """Run one of our scripts with the site's configuration and database, but without WordPress."""
    staged = None if tables is None else list(tables.items())
    return stream_php(connection, REMOTE / script, {"tables": staged, **arguments}, includes=_SHARED)
