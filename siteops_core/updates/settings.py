from pydantic import Field

from siteops_core.base.settings import SettingsGroup


class UpdateSettings(SettingsGroup):
    """Updates"""

    update_settle_seconds: float = Field(default=3, ge=0, le=600)
    """The pause between changing a site and checking it. It matters where the opcode cache cannot be emptied."""
    update_soak_seconds: int = Field(default=300, ge=0, le=86_400)
    """How long a scheduled or applied update waits after each wave before it checks those sites again."""
    update_most_pixels_changed: float = Field(default=0.3, ge=0, le=1)
    """A rollout counts a site as broken if more than this share of its home page changes. 1 turns the check off."""
