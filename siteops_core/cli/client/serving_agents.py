from importlib.util import find_spec

from siteops_core.cli.client.api import VARIABLES, Refused, RemoteApi, remote_login
from siteops_core.cli.groups import siteops


@siteops.command("mcp")
def serve_agents() -> None:
    """Serve an AI agent over the Model Context Protocol.

    It speaks on standard input and output, and has exactly the rights of its application password.
    """
    if (login := remote_login()) is None:
        raise Refused(f"An agent needs a password of its own, even on the server. Set {', '.join(VARIABLES)}.")
    if find_spec("mcp") is None:
        raise Refused("This needs the extra `mcp`. Install SiteOps again with it, as in: pip install '.[mcp]'")
    from siteops_core.cli.agents.server import server_for

    server_for(RemoteApi(login)).run()
