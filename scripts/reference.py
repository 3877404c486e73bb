"""Usage: python scripts/reference.py

Writes the reference pages that come from the code. A test fails when they are out of date.
"""

import inspect
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import SecretStr

from siteops_core.app import App
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import RecurringTask
from siteops_core.base.settings import PREFIX, Settings, SettingsGroup
from siteops_core.base.web.endpoints import Endpoint
from siteops_core.cli import main
from siteops_core.cli.groups import load_server_commands

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by scripts/reference.py. Change the code, not this page. -->"


def summary(function: object) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0]


def row(*cells: object) -> str:
    return "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in cells) + " |"


def table(*headings: str) -> str:
    return f"\n{row(*headings)}\n{row(*['---'] * len(headings))}"


def routes(installation: Installation) -> Iterator[str]:
    yield "# Routes\n\nPaths start at the API root. A running service shows every field at `/v1/reference`."
    by_feature: dict[str, list[Endpoint]] = {}
    for each in sorted(installation.declared.all(Endpoint), key=lambda each: (each.path, each.method)):
        by_feature.setdefault(each.view.__module__.split(".")[1], []).append(each)
    for feature, endpoints in sorted(by_feature.items()):
        yield f"\n## {feature}\n{table('Route', 'Needs', 'Does')}"
        yield from (row(f"`{each.method} {each.path}`", each.needs, summary(each.view)) for each in endpoints)


def settings(installation: Installation) -> Iterator[str]:
    yield "# Settings\n\nNone is needed to start. Each is a variable, or a key in `siteops.toml` (or the file that"
    yield "`SITEOPS_CONFIG` names), in lower case and without the prefix. A variable beats the file."
    yield "An unknown key in the file stops the start, and an unknown `SITEOPS_*` variable is named in a warning."
    for group in sorted(SettingsGroup.__subclasses__(), key=lambda group: (group is not Settings, summary(group))):
        yield f"\n## {summary(group)}\n{table('Setting', 'Default', 'Meaning')}"
        for name, field in group.model_fields.items():
            default = field.get_default(call_default_factory=True)
            shown = "" if isinstance(default, SecretStr) or default in ("", [], None) else f"`{default}`"
            yield row(f"`{PREFIX}{name.upper()}`", shown, field.description)


def commands(installation: Installation) -> Iterator[str]:
    def leaves(command: click.Command, context: click.Context) -> Iterator[str]:
        if isinstance(command, click.Group):
            if command.invoke_without_command:
                yield f"\n## {context.command_path}\n\n```\n{command.get_help(context)}\n```"
            for name, child in sorted(command.commands.items()):
                yield from leaves(child, click.Context(child, context, name))
        else:
            yield f"\n## {context.command_path}\n\n```\n{command.get_help(context)}\n```"

    shown = {"terminal_width": 110, "show_default": True}
    load_server_commands()
    yield "# Commands\n\n[The command line](../command-line.md) explains how to use them, and from where."
    yield from leaves(main, click.Context(main, info_name="siteops", **main.context_settings | shown))
    yield "\n## Recurring tasks\n\nWorkers run these; `siteops tasks run NAME` runs one now."
    yield table("Name", "Every", "Does")
    for task in sorted(installation.declared.all(RecurringTask), key=lambda task: task.name):
        yield row(f"`{task.name}`", str(task.every).removesuffix(", 0:00:00"), summary(task.run))


def pages() -> dict[Path, str]:
    with tempfile.TemporaryDirectory() as folder:
        installation = App({"data_dir": folder}).installation
    return {
        FOLDER / f"{page.__name__}.md": "\n".join([NOTICE, *page(installation), ""])
        for page in (routes, settings, commands)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text)
