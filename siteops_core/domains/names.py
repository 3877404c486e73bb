"""Names as people type them, made into lower case and punycode. What cannot be a name is a `ValueError`."""

import functools
import re
from typing import Annotated

import idna
from publicsuffixlist import PublicSuffixList
from pydantic import AfterValidator, Field

_LABEL = re.compile(r"[a-z0-9_-]{1,63}")
_HOST_LABEL = re.compile(r"(?!-)[a-z0-9-]{1,63}(?<!-)")
_REGISTRY = re.compile(r"(ac|co|com|edu|gov|ltd|ne|net|or|org|plc)\.[a-z]{2}")


def ascii_name(text: str) -> str:
    """It keeps a dot at the end."""
    if text.isascii():
        return text.lower()
    try:
        labels = idna.uts46_remap(text, std3_rules=False).split(".")
        return ".".join(label if label.isascii() else idna.alabel(label).decode() for label in labels)
    except UnicodeError:
        raise ValueError(f"{text[:80]!r} holds a character that no DNS name may have") from None


def checked(name: str) -> str:
    if len(name) > 253 or not all(map(_LABEL.fullmatch, name.split("."))):
        raise ValueError(f"{name[:80]!r} is not a DNS name")
    return name


def host_name(text: str) -> str:
    """A full name, also from a pasted URL."""
    bare = re.sub(r"^https?://|(:[0-9]+)?([/?#].*)?$", "", text.strip(), flags=re.IGNORECASE)
    name = ascii_name(bare).removesuffix(".")
    labels = name.split(".")
    if len(name) > 253 or len(labels) < 2 or labels[-1].isdigit() or not all(map(_HOST_LABEL.fullmatch, labels)):
        raise ValueError(f"{text[:80]!r} is not a name such as example.com")
    return name


def domain_name(text: str) -> str:
    name = host_name(text)
    if _REGISTRY.fullmatch(name):
        raise ValueError(f"{name} is a registry's ending, not a domain")
    rest = name.removeprefix("www.")
    return rest if "." in rest and not _REGISTRY.fullmatch(rest) else name


def registrable(name: str) -> str | None:
    """The name that one would buy, such as example.co.uk for shop.example.co.uk. A public suffix has none."""
    found: str | None = _suffixes().privatesuffix(name)
    return found


@functools.cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def is_within(name: str, zone: str) -> bool:
    return name == zone or name.endswith(f".{zone}")


def looks_full(name: str, zone: str) -> bool:
    """Whether it was meant as a full name, though it lacks its last dot. In example.dev, `api.dev` was not."""
    labels = name.split(".")
    if is_within(name, zone) or name.endswith((".com", ".net", ".org")):
        return True
    return len(labels) > 2 and (
        labels[-1] == zone.rpartition(".")[2] or bool(_REGISTRY.fullmatch(".".join(labels[-2:])))
    )


def parents(name: str) -> list[str]:
    """Nearest first, without the top-level domain."""
    labels = name.split(".")
    return [".".join(labels[start:]) for start in range(1, len(labels) - 1)]


def relative(full_name: str, zone: str) -> str:
    """The name of a record within its zone."""
    if not is_within(full_name, zone):
        raise ValueError(f"{full_name[:80]} is outside the zone {zone}")
    checked(full_name.removeprefix("*."))
    return full_name.removesuffix(zone).removesuffix(".")


def record_name(text: str, zone: str) -> str:
    name = ascii_name(text.strip())
    if name in ("", "@"):
        return ""
    is_full = name.endswith(".") or looks_full(name, zone)
    return relative(name.removesuffix(".") if is_full else f"{name}.{zone}", zone)


def target_name(text: str, zone: str) -> str:
    """What a record points to, with its last dot. A single label lies in the zone."""
    name = ascii_name(text.strip())
    if name in ("@", "."):
        return f"{zone}." if name == "@" else name
    if name.rstrip(".").rpartition(".")[2].isdigit() or ":" in name:
        raise ValueError(f"{text[:80]!r} is an address, and this record needs a host name")
    return f"{checked(name.removesuffix('.') if '.' in name else f'{name}.{zone}')}."


DomainName = Annotated[str, Field(max_length=2000), AfterValidator(domain_name)]
HostName = Annotated[str, Field(max_length=2000), AfterValidator(host_name)]
