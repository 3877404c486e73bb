from siteops_core.cli.groups import providers
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_json, print_table
from siteops_core.providers.registry import Registry


@providers.command("list")
@json_option
def list_drivers(as_json: bool) -> None:
    """List the installed drivers."""
    installed = sorted(open_installation().part(Registry).installed.items())
    rows = [(slug, each.driver.kinds(), each.distribution) for slug, each in installed]
    if as_json:
        print_json([{"slug": slug, "kinds": kinds, "distribution": source} for slug, kinds, source in rows])
    else:
        print_table(
            ["Slug", "Kinds", "Distribution"], [(slug, ", ".join(kinds), source) for slug, kinds, source in rows]
        )
