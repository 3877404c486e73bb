from typing import Any

from siteops_core.cli.client.api import open_api
from siteops_core.cli.client.selecting import Selection, selected_ids, selecting
from siteops_core.cli.groups import siteops
from siteops_core.cli.terminal import json_option, print_json, print_table


@siteops.command()
@selecting
@json_option
def alerts(selection: Selection, as_json: bool) -> None:
    """List what is wrong now, the most urgent first."""
    api = open_api()
    ids = selected_ids(api, selection)
    found = [each for each in api.get("/alerts") if ids is None or each["environment_id"] in ids]
    if as_json:
        print_json(found)
        return
    columns = {"Id": "alert_id", "Severity": "severity", "State": "state", "What": "title", "Where": "name"}
    print_table([*columns, "Detail"], ([*(each[name] for name in columns.values()), each["detail"]] for each in found))


@siteops.command()
@selecting
@json_option
def incidents(selection: Selection, as_json: bool) -> None:
    """List the latest outages with their causes and remedies."""
    api = open_api()
    found: list[dict[str, Any]] = api.get("/incidents")
    if (ids := selected_ids(api, selection)) is not None:
        found = [each for each in found if ids & {place["environment_id"] for place in each["environments"]}]
    if as_json:
        print_json(found)
        return
    rows = (
        [
            each["incident_id"],
            ", ".join(place["name"] for place in each["environments"][:3]),
            each["started_at"],
            each["ended_at"] or "",
            each["cause"]["sentence"],
            ", ".join(remedy["name"] for remedy in each["remedies"]),
        ]
        for each in found
    )
    print_table(["Id", "Sites", "Began (UTC)", "Ended", "Cause", "Remedies"], rows)
