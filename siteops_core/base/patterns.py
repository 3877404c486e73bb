"""Patterns for text fields, each with the words that a refusal uses in place of the regular expression."""

import re

from pydantic import BeforeValidator, StringConstraints

_RULES: dict[str, str] = {}


def matching(pattern: str, rule: str) -> StringConstraints:
    """`rule` goes on from the field's name, as in "must be a time such as 02:30"."""
    _RULES[pattern] = rule
    return StringConstraints(pattern=pattern)


def rule_of(pattern: object) -> str | None:
    return _RULES.get(str(pattern))


NoNul = matching(r"^[^\x00]*$", "must not hold a NUL character")
NoControls = matching(r"^[^\x00-\x1f\x7f]*$", "must not hold line breaks or control characters")


def split_at(separators: str) -> BeforeValidator:
    """For a list that may also be typed as text. `separators` is the inside of a character class."""

    def split(value: object) -> object:
        if isinstance(value, str):
            return [part.strip() for part in re.split(f"[{separators}]", value) if part.strip()]
        return value or []

    return BeforeValidator(split)
