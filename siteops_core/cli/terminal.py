"""Printing. Whatever came from a site or a user is shown as text, never obeyed as markup or as an escape sequence."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def printable(value: object) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", str(value))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=_as_plain_values))


def _as_plain_values(value: object) -> object:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, err: bool = False) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(stderr=err)
    (console if console.is_terminal else Console(stderr=err, width=400)).print(table)


def print_fields(fields: dict[str, object], as_json: bool) -> None:
    if as_json:
        print_json(fields)
    else:
        click.echo("\n".join(f"{name}: {printable(value)}" for name, value in fields.items()))


def read_within(file: BinaryIO, megabytes: int) -> bytes:
    if len(content := file.read((megabytes << 20) + 1)) > megabytes << 20:
        raise click.ClickException(f"The file is larger than {megabytes} MB, which is the most that is read. Split it.")
    return content
