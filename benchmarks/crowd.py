"""50 simulated annotators during an import and a backup: python -m benchmarks.crowd [DOCUMENTS]

On both set-ups, with servers of its own as in `benchmarks.faults`. It fails on any error, on a task
given to more people than asked, and on a backup that does not restore into SQLite.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.installation import Installation
from tests.operating.trial import trial


def timed(action, *words):
    began = time.monotonic()
    return action(*words), time.monotonic() - began


def run(documents, folder, on_postgres):
    with trial(folder, on_postgres=on_postgres, pause=2) as it:
        it.team.begin(annotators=50)
        it.carry_on(50)
        first = len(it.team.waits)
        job, seconds = timed(it.finish, it.team.send(it.call, "large", documents), 3600)
        waits = statistics.quantiles(it.team.waits[first:], n=100, method="inclusive")
        saves, longest = len(it.team.waits) - first, max(it.team.waits[first:])
        held, backing_up = timed(it.installation.json, "backup", folder / "backup")
        ending = (job["state"], it.verify(), it.team.tally())
        assert ending == ("done", [], {}), ending
    with Installation(folder / "restored", alone=True) as other:
        restored, restoring = timed(other.json, "restore", folder / "backup")
    assert restored == held
    print("PostgreSQL and Redis" if on_postgres else "SQLite")
    print(
        f"  {documents:,} documents imported in {seconds:.0f} s, during {saves:,} saves; no error"
    )
    print(f"  a save: median {waits[49]:.3f} s, 95% {waits[94]:.3f} s, longest {longest:.3f} s")
    print(f"  backup while serving {backing_up:.1f} s, restore into SQLite {restoring:.1f} s")


def main(documents="100000"):
    for on_postgres in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            run(int(documents), Path(folder), on_postgres)


if __name__ == "__main__":
    main(*sys.argv[1:])
