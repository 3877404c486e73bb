"""Aliases as Mailgun's routes, which belong to the whole account and match by regular expression."""

import re
from collections.abc import Sequence
from typing import Any

from siteops_core.sdk import CATCH_ALL, Alias
from siteops_providers.mail_a.replies import Route

# Other tools write the address unescaped and unanchored. Any richer expression is no alias, and is left alone.
_MATCH = re.compile(r"""match_recipient\((["'])\^?(?P<name>\.[*+]|[\w.+'=&\\-]+)@(?P<domain>[\w.\\-]+)\$?\1\)""")
_FORWARD = re.compile(r"""forward\((["'])(?P<targets>.*)\1\)""")
_STOP = "stop()"


def alias_in(route: Route, domain: str) -> Alias | None:
    found = _MATCH.fullmatch(route.expression.strip())
    if not found or _plain(found["domain"]) != domain:
        return None
    forwards = filter(None, map(_FORWARD.fullmatch, route.actions))
    return Alias(
        id=route.id,
        name=CATCH_ALL if found["name"] in (".*", ".+") else _plain(found["name"]),
        recipients=[target.strip() for each in forwards for target in each["targets"].split(",")],
        priority=route.priority,
        expression=route.expression,
        description=route.description,
        created_at=route.created_at,
    )


def route_form(domain: str, name: str, recipients: Sequence[str], actions: Sequence[str] = ()) -> dict[str, Any]:
    """Of a route's present `actions`, those that do something else, such as storing, are kept."""
    pattern = ".*" if name == CATCH_ALL else _escaped(name)
    kept = [each for each in actions if each != _STOP and not _FORWARD.fullmatch(each)]
    return {
        "priority": 100 if name == CATCH_ALL else 0,
        "expression": f'match_recipient("^{pattern}@{_escaped(domain)}$")',
        "action": [*(f'forward("{each}")' for each in recipients), *kept, _STOP],
    }


def _escaped(text: str) -> str:
    return re.sub(r"[^\w'=&-]", r"\\\g<0>", text)


def _plain(pattern: str) -> str:
    return pattern.replace("\\", "").lower()
