"""Reads a table from text, as spreadsheets really save it."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import webencodings

from siteops_core.base.errors import BadRequest

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 30
LARGEST_TABLE = 16 * 1024 * 1024
MOST_ROWS = 100_000
OTHER_ENCODING = "Save it as CSV UTF-8, or name its encoding, as in --encoding windows-1252, windows-1250 or mac-roman."


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """In lower case, with underscores."""
    rows: list[tuple[int, list[str]]]
    """Each with the number that a spreadsheet shows beside it."""


def decoded(content: bytes, encoding: str) -> str:
    """A byte order mark overrules `encoding`. Nothing is guessed: a wrong guess would store wrong names."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadRequest("This is a workbook. Save its sheet as CSV, and import that.")
    try:
        text = webencodings.decode(content, webencodings.Encoding(encoding, codecs.lookup(encoding)), "strict")[0]
    except LookupError:
        raise BadRequest(f"There is no encoding {encoding}. Give one such as windows-1250 or mac-roman.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadRequest(f"Line {line} is not text in {encoding}. {OTHER_ENCODING}") from None
    if "\0" in text:
        raise BadRequest(f"The file is not text in {encoding}. {OTHER_ENCODING}")
    return str(text).removesuffix("\x1a")


def read_table(text: str, required: Collection[str]) -> Table:
    """The header is the first line that has the `required` columns, and it decides the delimiter."""
    if len(text) > LARGEST_TABLE:
        raise BadRequest(f"A CSV may have at most {LARGEST_TABLE >> 20} MB. Split it.")
    lines = io.StringIO(text, newline="")
    for index, line in enumerate(itertools.islice(lines, HEADER_WITHIN_LINES)):
        for delimiter in DELIMITERS:
            columns = [_column(cell) for cell in line.split(delimiter, 1000)]
            if set(required) <= set(columns):
                is_padded = f"{delimiter} " in line
                filled = _rows(itertools.chain([line], lines), index + 1, delimiter, is_padded)
                (_, header), *rows = itertools.islice(filled, MOST_ROWS + 2)
                if len(rows) > MOST_ROWS:
                    raise BadRequest(f"A CSV may have at most {MOST_ROWS:,} rows. Split it.")
                columns = [_column(cell) for cell in header]
                return Table(columns, [row for row in rows if not _repeats(columns, row[1])])
    raise BadRequest(f"No header was found. A row near the top must name the columns {', '.join(required)}.")


def _repeats(columns: list[str], cells: list[str]) -> bool:
    return len(cells) == len(columns) and all(_column(cell) == name for cell, name in zip(cells, columns, strict=True))


def _rows(lines: Iterable[str], number: int, delimiter: str, is_padded: bool) -> Iterator[tuple[int, list[str]]]:
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=True):
            if any(cell.strip() for cell in cells):
                yield number, [cell.strip() for cell in cells] if is_padded else cells
            number += 1
    except csv.Error as error:
        raise BadRequest(f"Row {number}: a quotation mark is not closed, or is out of place ({error}).") from None


def _column(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")
