from collections.abc import Sequence
from typing import Any

import click

from siteops_core.cli.client.api import Api, Fields, Refused, open_api
from siteops_core.cli.client.following import follow, job_options, run_job
from siteops_core.cli.client.selecting import complete_site, site_argument, site_ids
from siteops_core.cli.groups import site, siteops
from siteops_core.cli.terminal import json_option, print_json, print_table, printable

environment_option = click.option("--environment", default="production", help="The environment's name.")


@siteops.command()
@job_options
def backup(**options: Any) -> None:
    """Back sites up now."""
    run_job("/sites/cli", {"command": "backup"}, **options)


@site.command("backups")
@site_argument
@environment_option
@json_option
def list_backups(name: str, environment: str, as_json: bool) -> None:
    """List a site's backups, newest first."""
    api = open_api()
    found = backups_of(api, site_ids(api, [name])[0], environment)
    if as_json:
        print_json(found)
        return
    rows = [(each["short_id"], _time(each), ", ".join(each["tags"]), _megabytes(each)) for each in found]
    print_table(["Id", "Taken (UTC)", "Kind", "MB"], rows)


@siteops.command()
@site_argument
@click.argument("backup_id", metavar="[BACKUP]", required=False)
@environment_option
@click.option("--scope", type=click.Choice(["everything", "database", "files"]), help="By default, everything.")
@click.option("--path", "paths", multiple=True, help="Only this file or folder. May be repeated.")
@click.option("--table", "tables", multiple=True, help="Only this table. May be repeated.")
@click.option("--to", metavar="SITE[/ENVIRONMENT]", shell_complete=complete_site, help="Restore onto another site.")
@click.option("--db-name", help="For an empty folder: an empty database. Its password is asked for.")
@click.option("--db-user", help="With --db-name. By default the database's name.")
@click.option("--db-host", help="With --db-name. By default localhost.")
@click.option("--home-url", help="With --db-name and --to: the address that the site gets.")
@click.option(
    "--force", is_flag=True, help="Replace the database even if it cannot be saved first, or --db-name is not empty."
)
@click.option("--yes", is_flag=True, help="Start without asking.")
@json_option
def restore(
    name: str,
    backup_id: str | None,
    environment: str,
    paths: Sequence[str],
    tables: Sequence[str],
    to: str | None,
    db_name: str | None,
    db_user: str | None,
    db_host: str | None,
    yes: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Restore a backup of a site, by default its newest regular one.

    The site as it is now is backed up first. `siteops site backups SITE` lists the backups.
    """
    if not db_name and (db_user or db_host or fields["home_url"]):
        raise click.UsageError("--db-user, --db-host and --home-url go with --db-name.")
    api = open_api()
    [site_id] = site_ids(api, [name])
    chosen = chosen_backup(backups_of(api, site_id, environment), backup_id)
    body = fields | {"paths": list(paths) or None, "tables": list(tables) or None, "async": True}
    if to:
        body["target_environment_id"] = _environment_id(api, to)
    if db_name:
        login = {"name": db_name, "user": db_user or db_name, "host": db_host or "localhost"}
        body["database"] = login | {"password": click.prompt("Database password", hide_input=True, err=True)}
    what = ", ".join([*paths, *tables]) or fields["scope"] or "everything"
    question = f"Replace {what} on {to or f'{name} ({environment})'} with the backup of {_time(chosen)} UTC?"
    if not (yes or click.confirm(printable(question), err=True)):
        click.echo("Nothing was changed.", err=True)
        return
    started = api.post(f"/sites/{site_id}/{environment}/backups/{chosen['id']}/restore", body)
    follow(api, started["token"], as_json=as_json)


def backups_of(api: Api, site_id: int, environment: str) -> list[Fields]:
    if not (environment.isascii() and environment.replace("-", "").isalnum()):
        raise Refused(f"The site has no environment named {environment}.")
    return sorted(api.get(f"/site/{site_id}/{environment}/backups"), key=lambda each: each["time"], reverse=True)


def chosen_backup(backups: Sequence[Fields], backup_id: str | None) -> Fields:
    """An undo point holds the site as it was before a change, often a broken one, so it is never the default."""
    if backup_id is None:
        found = [each for each in backups if not {"undo", "incomplete"} & {*each["tags"]}][:1]
    else:
        found = [each for each in backups if each["id"].startswith(backup_id.lower())]
    if len(found) != 1:
        raise Refused(f"There is no single backup {backup_id}." if backup_id else "There is no regular backup yet.")
    return found[0]


def _environment_id(api: Api, place: str) -> int:
    name, _, environment = place.partition("/")
    for each in api.get(f"/sites/{site_ids(api, [name])[0]}/environments"):
        if each["environment"].lower() == (environment.lower() or "production"):
            return int(each["environment_id"])
    raise Refused(f"{name} has no environment named {environment}.")


def _time(backup: Fields) -> str:
    return str(backup["time"][:19].replace("T", " "))


def _megabytes(backup: Fields) -> str:
    return f"{backup['summary']['total_bytes_processed'] / 1e6:,.1f}"
