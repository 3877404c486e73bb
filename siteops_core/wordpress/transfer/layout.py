"""Where the parts of a site lie. Reading it needs the site's files, but not its database."""

import posixpath
from dataclasses import dataclass

from pydantic import BaseModel

from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.transfer.frames import REMOTE, checking_answer, stream_php
from siteops_core.wordpress.transfer.trees import Selection, is_within

CONFIGURATION = REMOTE / "configuration.php"


@dataclass(frozen=True)
class Part:
    """A folder of the site that lies in no other."""

    folder: str
    include: tuple[str, ...] = ("",)

    def selection(self, exclude: tuple[str, ...] = (), exclude_names: tuple[str, ...] = ()) -> Selection:
        """`exclude` holds absolute paths, of which those in this part count."""
        inside = (path for path in exclude if path != self.folder and is_within(path, self.folder))
        return Selection(self.include, tuple(posixpath.relpath(path, self.folder) for path in inside), exclude_names)


class Layout(BaseModel, frozen=True):
    """Absolute paths on the site."""

    home: str
    project: str
    """The web root, or the Composer project around it."""
    root: str
    core: str
    config_file: str
    content: str
    plugins: str
    mu_plugins: str
    themes: str
    uploads: str
    table_prefix: str
    multisite: bool
    database_login: str
    """A digest that differs when the database's host, name, user or password does."""

    @property
    def parts(self) -> dict[str, Part]:
        """All of the site: `site`, and whichever of its folders lie apart."""
        parts = {"site": Part(self.project)}
        for name in ("core", "content", "plugins", "mu_plugins", "uploads", "config_file"):
            path: str = getattr(self, name)
            if any(is_within(path, part.folder) for part in parts.values()):
                continue
            if name == "config_file":
                parts["config"] = Part(posixpath.dirname(path), (posixpath.basename(path),))
            else:
                parts[name] = Part(path)
        return parts

    def place_of(self, path: str) -> tuple[str, str]:
        """The part that holds one of the paths above, and the path inside it, which is empty for the part itself."""
        name, part = next((name, part) for name, part in self.parts.items() if is_within(path, part.folder))
        return name, path[len(part.folder) + 1 :]


def find_layout(connection: SiteConnection) -> Layout:
    """Raises `WordPressNotFound` where there is none."""
    with checking_answer():
        return Layout.model_validate(stream_php(connection, REMOTE / "layout.php", {}, includes=[CONFIGURATION]))
