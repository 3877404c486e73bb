"""Reads a table from text, as spreadsheets really save it."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from siteops_core.base.errors import BadRequest

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 30


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """In lower case, with underscores."""
    rows: list[tuple[int, list[str]]]
    """Each with the number that a spreadsheet shows beside it."""


def decoded(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadRequest("This is a workbook. Save its sheet as CSV, and import that.")
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if is_wide else ("utf-8-sig", "cp1252"):
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := content.decode(encoding)):
                return text.removesuffix("\x1a")
    raise BadRequest("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")


def read_table(text: str, required: Collection[str]) -> Table:
    """The header is the first line that has the `required` columns, and it decides the delimiter."""
    lines = io.StringIO(text, newline="").readlines()
    for index, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for delimiter in DELIMITERS:
            columns = [_column(cell) for cell in line.split(delimiter)]
            if set(required) <= set(columns):
                is_padded = f"{delimiter} " in line
                (_, header), *rows = _rows(lines[index:], index + 1, delimiter, is_padded)
                columns = [_column(cell) for cell in header]
                return Table(columns, [row for row in rows if [_column(cell) for cell in row[1]] != columns])
    raise BadRequest(f"No header was found. A row near the top must name the columns {', '.join(required)}.")


def _rows(lines: list[str], number: int, delimiter: str, is_padded: bool) -> Iterator[tuple[int, list[str]]]:
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=True):
            if any(cell.strip() for cell in cells):
                yield number, [cell.strip() for cell in cells] if is_padded else cells
            number += 1
    except csv.Error as error:
        raise BadRequest(f"Row {number}: a quotation mark is not closed, or is out of place ({error}).") from None


def _column(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")
