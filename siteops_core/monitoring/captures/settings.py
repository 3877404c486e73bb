from pydantic import Field

from siteops_core.base.settings import SettingsGroup


class CaptureSettings(SettingsGroup):
    """Captures"""

    chromium_path: str = ""
    """The browser that takes screenshots. By default Chromium or Chrome is looked for on the PATH."""
    chromium_sandbox: bool = True
    """Turn it off only where Chromium cannot start with it, as in some containers. As root it is always off."""
    capture_browsers: int = Field(default=2, ge=1, le=64)
    """Browsers that one worker runs at a time."""
    capture_page_seconds: float = Field(default=60, gt=0, le=600)
    """How long one page may take to load and be photographed."""
    capture_keep_days: int = Field(default=365, ge=1, le=36_500)
    """Captures older than this are deleted, except the newest of each environment."""
