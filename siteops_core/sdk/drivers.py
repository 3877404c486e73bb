"""What every driver has, and the kinds of driver."""

from typing import ClassVar

from pydantic import BaseModel


class NoCredentials(BaseModel):
    """For a driver that needs none."""


class Driver:
    """Speaks to one vendor. Subclass one or more kinds, and name the class for its slug: `host_a` is `HostA`."""

    slug: ClassVar[str]
    Credentials: ClassVar[type[BaseModel]] = NoCredentials

    @classmethod
    def kinds(cls) -> list[str]:
        return [vars(base)["kind"] for base in cls.__mro__ if "kind" in vars(base)]


class Hosting(Driver):
    """Where sites run."""

    kind = "hosting"
