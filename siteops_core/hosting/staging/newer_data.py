"""The refusal to destroy what production has gained: posts, comments, users and orders that their replacement lacks."""

from collections import Counter
from collections.abc import Sequence

from pydantic import TypeAdapter

from siteops_core.hosting.staging.surveys import Mark, Side, StagedTables, run_on_tables
from siteops_core.jobs.work import Failed
from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.transfer.frames import checking_answer

MOST_COMPARED = 2000
"""Of each kind, newest first."""
_RECENT = TypeAdapter(dict[str, list[tuple[str, str, str, str]]])
_COUNTS = TypeAdapter(dict[str, int])


def shared_past(source: Side, target: Side) -> list[Mark]:
    """When either was last copied from the other. What is older and missing was deleted on purpose."""
    origins = (source.survey.copied_from(target.environment), target.survey.copied_from(source.environment))
    return [origin for origin in origins if origin]


def refuse_to_lose_data(target: Side, source: SiteConnection, tables: StagedTables, marks: Sequence[Mark]) -> None:
    """`tables`, reached through `source`, are about to replace the target's."""
    known = [mark.model_dump() for mark in marks]
    with checking_answer():
        recent = _RECENT.validate_python(
            run_on_tables(target.connection, "recent.php", marks=known, limit=MOST_COMPARED)
        )
        if not recent:
            return
        lacking = _COUNTS.validate_python(
            run_on_tables(source, "lacking.php", tables, recent=recent, later_counts=not marks)
        )
    kinds: Counter[str] = Counter()
    for name in recent:
        kinds[name.partition(":")[0]] += lacking.get(name, len(recent[name]))
    if lost := [f"{count:,} {kind}{'s' * (count != 1)}" for kind, count in sorted(kinds.items()) if count > 0]:
        at_least = "at least " * any(len(rows) == MOST_COMPARED for rows in recent.values())
        raise Failed(
            f"{target.environment.label} has newer data that would be lost: {at_least}{', '.join(lost)}."
            " Nothing was changed. To overwrite it all the same, send force: true.",
            code="newer_data",
        )
