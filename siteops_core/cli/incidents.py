import click

from siteops_core.base.clock import as_text
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import print_json, print_table
from siteops_core.incidents.alerts import open_alerts
from siteops_core.incidents.views import list_incidents


@siteops.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def alerts(as_json: bool) -> None:
    """List what is wrong now, the most urgent first."""
    with open_installation().reading() as ctx:
        found = open_alerts(ctx)
    if as_json:
        print_json(found)
        return
    rows = ([each.alert_id, each.severity, each.state, each.title, each.name, each.detail] for each in found)
    print_table(["Id", "Severity", "State", "What", "Where", "Detail"], rows)


@siteops.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def incidents(as_json: bool) -> None:
    """List the latest outages with their causes and remedies."""
    with open_installation().reading() as ctx:
        found = list_incidents(ctx)
    if as_json:
        print_json(found)
        return
    rows = (
        [
            each.incident_id,
            ", ".join(place.name for place in each.environments[:3]),
            as_text(each.started_at),
            as_text(each.ended_at) if each.ended_at else "",
            each.cause.sentence,
            ", ".join(remedy.name for remedy in each.remedies),
        ]
        for each in found
    )
    print_table(["Id", "Sites", "Began (UTC)", "Ended", "Cause", "Remedies"], rows)
