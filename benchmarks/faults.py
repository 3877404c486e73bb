"""Usage: python -m benchmarks.faults [WORD]...

A shop takes an order every 50 ms while it is restored, pushed to and launched. At each phase in turn the worker is
killed, SSH is cut, or the site's or SiteOps's own database crashes. With words, only the trials that have them all.
"""

import random
import sys
from collections import Counter
from contextlib import ExitStack

from tests.harness.busy_shop import TRIALS, BusyShop
from tests.lab import Lab


def main(words):
    totals = Counter()
    with Lab() as lab, ExitStack() as cleanup:
        shop = BusyShop(lab, cleanup)
        chosen = [each for each in TRIALS if all(word in " ".join(each) for word in words)]
        random.Random(0).shuffle(chosen)  # So that a run which is stopped early is a fair sample.
        for trial in chosen:
            result = shop.trial(*trial)
            print(f"{'right' if result.is_right else 'WRONG'}: {', '.join(trial)}: {result}", flush=True)
            totals.update(
                {
                    "trials": 1,
                    "wrong": int(not result.is_right),
                    f"ended {result.state}": 1,
                    "jobs that said ok": int(result.is_ok),
                    "orders acknowledged": result.acknowledged,
                    "orders only in backups": result.only_in_backups,
                    "orders missing": len(result.missing),
                    "leftovers": len(result.leftovers),
                }
            )
    for name, count in totals.items():
        print(f"{name}: {count:,}")
    return totals["wrong"]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
