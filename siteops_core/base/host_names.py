"""International host names."""

import idna


def as_punycode(host: str) -> str:
    """As browsers spell it. Python's own codec is older, and turns straße.de into another owner's strasse.de."""
    return (host.encode("idna") if host.isascii() else idna.encode(host, uts46=True)).decode()
