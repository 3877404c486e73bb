"""A site decides how much there is to report, so a mail lists only the beginning."""

from collections.abc import Sequence

MOST_LINES = 100
LONGEST_LINE = 500


def at_most_a_page(lines: Sequence[str]) -> list[str]:
    shown = [" ".join(line[:LONGEST_LINE].split()) for line in lines[:MOST_LINES]]
    return [*shown, f"and {len(lines) - MOST_LINES:,} more"] if len(lines) > MOST_LINES else shown
