"""Where the `siteops` command starts."""

import gc


def run() -> None:
    # Loading makes a million objects that all stay, and by default every 700 of them start a collection.
    gc.set_threshold(100_000)
    from siteops_core.cli import main

    main(prog_name="siteops")


if __name__ == "__main__":
    run()
