"""Time one inventory of a lab site over real SSH: `python -m benchmarks.collector`.

The site has 26 plugins with 5,000 files between them. Core and every plugin are verified against lists that are
already cached, as they are for all but the first site of a fleet. Each run logs in afresh.
"""

import random
import statistics
import time
from contextlib import closing

from siteops_core.wordpress.inventory.collector import collect
from siteops_core.worker.ssh import ConnectionPool, Login
from tests.fakes.wordpress_org import WordPressOrg
from tests.lab import Lab

PLUGINS = 26
FILES = 5_000
MEAN_FILE_BYTES = 10_000
RUNS = 15
TARGET_MS = 790


def build_site(lab, directory):
    site = lab.new_wordpress()
    directory.publish_core(site.path)
    # Akismet comes with WordPress, and is the 26th.
    folders = [site.add_plugin(f"plugin-{number}").parent for number in range(PLUGINS - 1)]
    chance = random.Random(0)
    for number in range(FILES):
        file = folders[number % len(folders)] / f"part-{number % 16}/file-{number}.php"
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(chance.randbytes(int(chance.expovariate(1 / MEAN_FILE_BYTES))))
    for folder in folders:
        directory.publish_plugin(folder)
    return site


def main():
    with Lab() as lab, WordPressOrg() as directory:
        site = build_site(lab, directory)
        lists = directory.lists(lab.new_folder("checksums"))
        sshd = lab.sshd
        login = Login(address=sshd.host, port=sshd.port, username=sshd.username, private_keys=(sshd.private_key,))
        with_login, alone = [], []
        for _ in range(1 + RUNS):
            started = time.perf_counter()
            with closing(ConnectionPool()) as pool, pool.connect(login, home=str(site.path)) as connection:
                connected = time.perf_counter()
                data = collect(connection, lists)
                ended = time.perf_counter()
            with_login.append(ended - started)
            alone.append(ended - connected)
            assert len(data["plugins"]) == PLUGINS
            assert data["core_verify_checksums"] == 1
            assert len(data["details"]["plugin_checksum_details"]["verified"]) == PLUGINS - 1
    for label, times in (("collect", alone), ("login and collect", with_login)):
        print(f"{label}: median {statistics.median(times[1:]) * 1000:.0f} ms of {RUNS} (target: under {TARGET_MS} ms)")


if __name__ == "__main__":
    main()
