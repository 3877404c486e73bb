from siteops_core.sdk import Driver, hookimpl
from siteops_providers.host_a.driver import HostA


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [HostA]
