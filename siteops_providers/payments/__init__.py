from siteops_core.sdk import Driver, hookimpl
from siteops_providers.payments.driver import Payments


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Payments]
