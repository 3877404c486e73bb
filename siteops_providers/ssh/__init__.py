from siteops_core.sdk import Driver, Hosting, hookimpl


class Ssh(Hosting):
    """Any server with SSH and PHP. There is no vendor to ask, so the worker does everything."""

    slug = "ssh"


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Ssh]
