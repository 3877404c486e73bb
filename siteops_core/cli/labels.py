import click
from pydantic import TypeAdapter

from siteops_core.base.schemas import Name
from siteops_core.cli.choosing_sites import site_named
from siteops_core.cli.groups import site
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import printable
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.details import merge_details


@site.group()
def label() -> None:
    """The labels that the list of sites shows."""


@label.command("add")
@click.argument("name", metavar="SITE")
@click.argument("text", metavar="LABEL")
def add_label(name: str, text: str) -> None:
    """Give a site, named by its slug or id, a label."""
    _set_label(name, text, wanted=True)


@label.command("remove")
@click.argument("name", metavar="SITE")
@click.argument("text", metavar="LABEL")
def remove_label(name: str, text: str) -> None:
    """Take a label from a site."""
    _set_label(name, text, wanted=False)


def _set_label(name: str, text: str, *, wanted: bool) -> None:
    text = TypeAdapter[str](Name).validate_python(text)
    with open_installation().writing() as ctx:
        chosen = ctx.locked(site_named(ctx, name))
        labels = chosen.details.get("labels", [])
        if (text in labels) != wanted:
            labels = [*labels, text] if wanted else [each for each in labels if each != text]
            merge_details(ctx, chosen, {"labels": labels})
            if wanted:
                record(ctx, chosen.subject, Action.ADDED_LABEL, f"Labelled {chosen.name} {text}", label=text)
            else:
                record(ctx, chosen.subject, Action.REMOVED_LABEL, f"Took {text} from {chosen.name}", label=text)
    click.echo(printable(f"Labels of {chosen.name}: {', '.join(map(str, labels)) or 'none'}"))
