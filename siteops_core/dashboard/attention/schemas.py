from enum import StrEnum

from siteops_core.base.schemas import Reply, TimeText


class Kind(StrEnum):
    DOWN = "down"
    VULNERABLE = "vulnerable"
    ROLLOUT = "rollout"
    UNREACHABLE = "unreachable"
    BACKUP = "backup"
    CERTIFICATE = "certificate"
    DOMAIN = "domain"
    UNBILLED = "unbilled"


class Concern(Reply):
    """It is about an environment, a rollout, a domain or an account. The ids of the others are null."""

    kind: Kind
    name: str
    detail: str
    at: TimeText | None = None
    """When it began, when things were last well, or when the certificate or domain expires."""
    site_id: int | None = None
    environment_id: int | None = None
    environment: str | None = None
    rollout_id: int | None = None
    domain_id: int | None = None
    account_id: int | None = None


class Attention(Reply):
    sites: int
    monitored: int
    """This and the next two count sites by their Production."""
    up: int
    backed_up: int
    """With a good backup from within two of its intervals."""
    advisories: str | None
    """`current`, `stale` or `missing`, for an administrator. Unless it is current, no site is known to be safe."""
    concerns: list[Concern]
    """The most urgent kinds come first."""
