from siteops_core.base.schemas import Reply
from siteops_core.incidents.schemas import Concern


class Attention(Reply):
    sites: int
    monitored: int
    """This and the next two count sites by their Production."""
    up: int
    backed_up: int
    """With a good backup from within two of its intervals."""
    unmonitored: list[int]
    """The ids of the environments whose monitor is off."""
    unchecked: list[int]
    """Those whose monitor is on, but has no current answer: it is new, late or cut off."""
    advisories: str | None
    """`current`, `stale` or `missing`, for an administrator. Unless it is current, no site is known to be safe."""
    concerns: list[Concern]
    """The most urgent kinds come first."""
