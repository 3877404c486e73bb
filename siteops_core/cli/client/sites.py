from typing import Any

import click

from siteops_core.cli.client.api import open_api
from siteops_core.cli.client.following import job_options, run_job
from siteops_core.cli.client.selecting import Selection, selecting, site_argument, site_ids
from siteops_core.cli.groups import site, siteops
from siteops_core.cli.terminal import json_option, print_fields, print_json, print_table


@site.command("list")
@selecting
@json_option
def list_sites(selection: Selection, as_json: bool) -> None:
    """List the sites."""
    api = open_api()
    sites = api.get("/sites", selection.selector(api))
    if as_json:
        print_json(sites)
        return
    rows = [
        (each["site_id"], each["site"], each["name"], each["core"], php, ", ".join(map(_label, each["labels"])))
        for each in sites
        for php in [each["environments"][0]["php_version"]]
    ]
    print_table(["Id", "Slug", "Name", "WordPress", "PHP", "Labels"], rows)


def _label(stored: object) -> str:
    return str(stored.get("type", "") if isinstance(stored, dict) else stored)


@site.command("show")
@site_argument
@json_option
def show_site(name: str, as_json: bool) -> None:
    """Show a site's environments, with their plugins and themes."""
    api = open_api()
    found = api.get(f"/sites/{site_ids(api, [name])[0]}")
    if as_json:
        print_json(found)
        return
    print_fields({"Site": found["name"], "Id": found["site_id"], "Account": found["account"]["name"]}, as_json=False)
    for each in found["environments"]:
        facts = {
            "Environment": f"{each['environment']} (id {each['environment_id']})",
            "Address": each["home_url"],
            "Login": each["ssh"],
            "WordPress": each["core"],
            "Last sync": " ".join([each["synced_at"] or "never", each["sync_error"]]).strip(),
            "Last backup": " ".join([each["last_backup_at"] or "never", each["backup_error"]]).strip(),
        }
        click.echo()
        print_fields({name: value for name, value in facts.items() if value}, as_json=False)
        rows = [
            (kind, one["name"], one.get("version", ""), one.get("status", ""))
            for kind in ("plugin", "theme")
            for one in each[f"{kind}s"]
        ]
        if rows:
            print_table(["Type", "Slug", "Version", "Status"], rows)


@siteops.command()
@job_options
def sync(**options: Any) -> None:
    """Read the sites' WordPress version, plugins, themes and users again."""
    run_job("/sites/cli", {"command": "sync-data"}, **options)
