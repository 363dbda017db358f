"""Kills the process at seeded moments of five kinds of work, and looks at the project after each.

python -m tests.benchmarks.kills [--kills 200] [--seed 0] [--work labelling]
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.kills.harness import Bench
from tests.benchmarks.kills.works import WORKS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", choices=WORKS, action="append")
    asked = parser.parse_args()
    names, faulty = asked.work or list(WORKS), 0
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Work | Kills | Before the work ended | In a transaction | With a fault |\n|---|---|---|---|---|")
    for at, name in enumerate(names):
        with TemporaryDirectory(prefix="kills-", ignore_cleanup_errors=True) as folder:
            os.environ["TRUTHDESK_HOME"] = str(Path(folder) / "home")
            bench, kills = Bench(name, Path(folder)), []
            for number in range(at, asked.kills, len(names)):
                kills.append(kill := bench.kill(f"{asked.seed} {number}"))
                for fault in kill.faults:
                    print(f"{name}, kill {number}, at {kill.moment}: {fault}", file=sys.stderr)
        counts = [sum(bool(getattr(kill, each)) for kill in kills) for each in ("mid_work", "in_transaction", "faults")]
        print("|", " | ".join(map(str, (name, len(kills), *counts))), "|", flush=True)
        faulty += counts[-1]
    return bool(faulty)


if __name__ == "__main__":
    sys.exit(main())
