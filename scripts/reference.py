"""Usage: python scripts/reference.py

Writes the reference pages that come from the code. A test fails when they are out of date.
"""

import ast
import dataclasses
import inspect
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import BaseModel, SecretStr

import siteops_core.sdk
from siteops_core.app import App
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import RecurringTask
from siteops_core.base.settings import PREFIX, Settings, SettingsGroup
from siteops_core.base.web.endpoints import Endpoint
from siteops_core.base.web.json_schemas import field_docstrings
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
    yield '\n"Needs" says who may call a route. `public` is anyone, and `login` is anyone who is signed in.'
    yield "`staff` is staff and administrators, and `admin` is administrators alone."
    yield "The other names are rights that an [access level](../api.md#access) gives in an account."
    yield "`own_sites` is like `sites`, but leaves out guests with whom a site is only shared."
    by_feature: dict[str, list[Endpoint]] = {}
    for each in sorted(installation.declared.all(Endpoint), key=lambda each: (each.path, each.method)):
        by_feature.setdefault(each.scope, []).append(each)
    for feature, endpoints in sorted(by_feature.items()):
        yield f"\n## {feature}\n{table('Route', 'Needs', 'Does')}"
        yield from (row(f"`{each.method} {each.path}`", each.needs, summary(each.view)) for each in endpoints)


def settings(installation: Installation) -> Iterator[str]:
    yield "# Settings\n\nSiteOps starts without any settings. Give each as an environment variable, or in"
    yield "`siteops.toml`, where it is in lower case and has no prefix: `backup_keep_days = 30`. To use another file,"
    yield "name it in `SITEOPS_CONFIG`. A variable overrides the file. SiteOps refuses to start if the file has an"
    yield "unknown key, and warns of an unknown `SITEOPS_*` variable."
    for group in sorted(SettingsGroup.__subclasses__(), key=lambda group: (group is not Settings, summary(group))):
        yield f"\n## {summary(group)}\n{table('Setting', 'Default', 'Meaning')}"
        for name, field in group.model_fields.items():
            default = field.get_default(call_default_factory=True)
            shown = "" if isinstance(default, SecretStr) or default in ("", [], None) else f"`{default}`"
            yield row(f"`{PREFIX}{name.upper()}`", shown, field_docstrings(group).get(name))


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


def sdk(installation: Installation) -> Iterator[str]:
    yield "# The SDK's value types\n"
    yield "Each is a name in `siteops_core.sdk`. [Writing a plugin](../writing-plugins.md) uses them."
    for name, kind in sorted(vars(siteops_core.sdk).items()):
        if not inspect.isclass(kind) or not (fields := dict(sdk_fields(kind))):
            continue
        own = vars(kind).get("__doc__") or ""
        yield f"\n## {name}\n" + ("" if not own or own.startswith(f"{name}(") else f"\n{inspect.cleandoc(own)}\n")
        yield table("Field", "Type", "Meaning").lstrip("\n")
        said = {key: text for base in reversed(kind.__mro__) for key, text in field_docstrings(base).items()}
        yield from (row(f"`{field}`", f"`{written}`", said.get(field, "")) for field, written in fields.items())


def sdk_fields(kind: type) -> Iterator[tuple[str, str]]:
    """Each with its type and default, as the source has them."""
    if dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel | tuple):
        for base in (each for each in reversed(kind.__mro__) if each.__module__.startswith("siteops_core")):
            for each in ast.parse(inspect.getsource(base)).body[0].body:
                if isinstance(each, ast.AnnAssign):
                    yield ast.unparse(each.target), ast.unparse(each).partition(": ")[2]


def pages() -> dict[Path, str]:
    with tempfile.TemporaryDirectory() as folder:
        installation = App({"data_dir": folder}).installation
    return {
        FOLDER / f"{page.__name__}.md": "\n".join([NOTICE, *page(installation), ""])
        for page in (routes, settings, commands, sdk)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text)
