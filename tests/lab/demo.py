"""`scripts/run --demo`: SiteOps with three real WordPress sites, all thrown away afterwards."""

import argparse
import http.client
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from tests.lab import Lab, LabError
from tests.lab.processes import HOST, start_tethered, stop_tethered, wait_until
from tests.lab.wordpress import WordPress
from tests.updates.update_server import FATAL, UpdateServer

SITEOPS = Path(sys.executable).with_name("siteops")

# For each site: the slug and version of its plugins, and whether they are active.
SITES = {
    "bakery": [("contact-form", "2.10", True), ("page-cache", "1.4.2", True)],
    "bookshop": [("contact-form", "2.9", True), ("shop-cart", "8.1.0", True), ("page-cache", "1.4.2", False)],
    "clinic": [("appointments", "3.2.0-beta1", True), ("old-gallery", "0.9", False)],
}


def main(serve_options: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/run --demo", description=__doc__, allow_abbrev=False)
    parser.add_argument("--host", default=HOST)
    parser.add_argument("--port", type=int, default=8000)
    options, others = parser.parse_known_args(serve_options)
    host = {"0.0.0.0": HOST, "::": "::1"}.get(options.host, options.host)
    if status_of_service(host, options.port) is not None:
        raise LabError(f"Port {options.port} is in use. Choose another with --port.")

    with Lab() as lab, UpdateServer() as directory:
        print("Starting an SSH server, MariaDB and three WordPress sites...", flush=True)
        sites = {name: build_site(lab, name, directory) for name in SITES}
        directory.release_plugin("contact-form", "2.11", FATAL)  # For the tutorial's halted rollout.
        environment = demo_environment(lab)
        command = [SITEOPS, "serve", "--host", options.host, "--port", str(options.port), *others]
        service = start_tethered(command, signal.SIGTERM, env=environment)
        try:
            wait_until(lambda: service.poll() is not None or status_of_service(host, options.port) == 200, seconds=120)
            if service.poll() is not None or status_of_service(host, options.port) != 200:
                raise LabError("SiteOps did not become ready.")
            for name, site in sites.items():
                enrol(lab, name, site, environment)
            describe(sites, environment)
            return service.wait()
        finally:
            stop_tethered(service, signal.SIGTERM)


def build_site(lab: Lab, name: str, directory: UpdateServer) -> WordPress:
    site = lab.new_wordpress(serve=True)
    directory.serve_to(site)
    site.php(f"update_option('blogname', '{name.title()}');", plugins=False)
    for slug, version, active in SITES[name]:
        site.add_plugin(slug, version=version, active=active)
    return site


def demo_environment(lab: Lab) -> dict[str, str]:
    """The user's own settings are left out, so that the demo cannot reach their database or mail server."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("SITEOPS_") or name == "SITEOPS_OFFLINE"
    }
    return inherited | {"SITEOPS_DATA_DIR": str(lab.new_folder("data")), "SITEOPS_ALLOW_PRIVATE_HOSTS": HOST}


def status_of_service(host: str, port: int) -> int | None:
    with suppress(OSError, http.client.HTTPException), closing(http.client.HTTPConnection(host, port, 5)) as client:
        client.request("GET", "/readyz")
        return client.getresponse().status
    return None


def enrol(lab: Lab, name: str, site: WordPress, environment: dict[str, str]) -> None:
    options = ["--ssh", lab.sshd.destination, "--path", str(site.path), "--key", str(lab.sshd.private_key_file)]
    print("\n$ siteops site add", name, *options, flush=True)
    if subprocess.run([SITEOPS, "site", "add", name, *options], env=environment).returncode:
        raise LabError(f"The site {name} could not be added.")


def describe(sites: dict[str, WordPress], environment: dict[str, str]) -> None:
    print("\nThe demo is ready. Its sites:")
    for name, site in sites.items():
        print(f"  {name:<9} {site.url}  (WordPress login: {site.admin_username} / {site.admin_password})")
    print(f"To use the command line on it: SITEOPS_DATA_DIR={environment['SITEOPS_DATA_DIR']} {SITEOPS} --help")
    print("Ctrl-C stops the demo and deletes its data.", flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        pass
    except LabError as error:
        sys.exit(f"The demo stopped: {error}")
