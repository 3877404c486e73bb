from siteops_core.sdk import Driver, hookimpl
from siteops_providers.mail_a.driver import MailA as MailA


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [MailA]
