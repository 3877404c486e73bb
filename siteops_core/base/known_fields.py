"""Refuses what a client sends and nothing reads. A dropped `dry_run` or `site_ids` would widen the action."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from siteops_core.base.errors import invalid_input

MOST_NAMED = 20


@dataclass(frozen=True)
class Shape:
    """The field names of a reply."""

    always: frozenset[str]
    possible: frozenset[str]


@dataclass(frozen=True)
class FromClient:
    """As the context of a validation, it makes every `Input` refuse unknown fields. Stored data is read without it."""

    records: Collection[Shape] = ()
    """Replies that may be sent back whole, although some of their fields cannot be changed."""
    in_path: frozenset[str] = frozenset()
    """Fields that repeated the path, and were taken out before."""
    offered: frozenset[str] = frozenset()
    """Fields that the route reads beside its model, which a slip may have meant."""

    def check(self, sent: Mapping[str, object], known: Collection[str], ignored: Collection[str] = ()) -> None:
        unknown = [name for name in sent if name not in known and name not in ignored]
        if unknown and not any(
            each.always - self.in_path <= sent.keys()
            and each.possible.issuperset(unknown)
            and not each.possible.isdisjoint(known)
            for each in self.records
        ):
            faults = [_fault(name, {*known, *self.offered}) for name in unknown[:MOST_NAMED]]
            raise ValidationError.from_exception_data("Input", faults)


def refuse_unknown(sent: Iterable[str], known: Collection[str] = ()) -> None:
    """For fields that no model reads."""
    try:
        FromClient().check(dict.fromkeys(sent), known)
    except ValidationError as error:
        raise invalid_input(error) from None


def hint(name: str, known: Collection[str], spelt: Callable[[str], str] = str) -> str:
    """What to say after a name that is not known."""
    if nearest := get_close_matches(name[:100].lower(), known, n=1):
        return f"Did you mean {spelt(nearest[0])}?"
    if nearest := get_close_matches(name[:100].lower(), known, n=8, cutoff=0):
        which = "nearest" if len(known) > len(nearest) else "known"
        return f"The {which} ones are {', '.join(sorted(map(spelt, nearest)))}."
    return "None is taken here."


@cache
def field_names(model: type[BaseModel]) -> frozenset[str]:
    """As a client spells them."""
    names: set[str] = set()
    for name, field in model.model_fields.items():
        alias = field.validation_alias or name
        names.update(map(str, alias.choices if isinstance(alias, AliasChoices) else [alias]))
    return frozenset(names)


def _fault(name: str, known: Collection[str]) -> InitErrorDetails:
    reason = PydanticCustomError("unknown_field", "is not a known field. {hint}", {"hint": hint(name, known)})
    return InitErrorDetails(type=reason, loc=(name[:100],), input=None)
