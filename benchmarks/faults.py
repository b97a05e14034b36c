"""Kills while 20 simulated people work, on both set-ups: python -m benchmarks.faults [KILLS] [DISK]

KILLS is for each set-up. It starts its own servers on loopback, and needs Linux with Debian's
PostgreSQL and Redis. DISK is a folder on a file system of under 1 GB, such as a tmpfs: SQLite's
home goes there and the disk is filled. Without one, a limit on file sizes stands in for that.
"""

import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from tests.installation import wait_for
from tests.operating.trial import trial


@contextmanager
def filled(disk):
    with tempfile.TemporaryFile(dir=disk, buffering=0) as ballast:
        with suppress(OSError):
            while True:
                ballast.write(bytes(2**16))
        yield


def without_redis(it):
    """For long enough that the pages say so, and with a job asked for meanwhile."""
    waits, setbacks = it.team.waits, len(it.team.setbacks)
    before = len(waits)
    it.carry_on(100)
    it.others["Redis"].kill()
    during = len(waits)
    job = it.team.send(it.call, "meanwhile", 10)
    wait_for(lambda: time.sleep(1) or not it.call("GET", f"{it.team.url}/readyz").json()["workers"])
    usual, now = median(waits[before:during]), median(waits[during:])
    it.others["Redis"].start()
    assert (it.finish(job)["state"], len(it.team.setbacks)) == ("done", setbacks)
    print(f"A save's median: {usual:.3f} s with Redis, {now:.3f} s without")


def run(kills, disk, on_postgres):
    chance, began = random.Random(1), time.monotonic()
    with (
        tempfile.TemporaryDirectory(dir=None if on_postgres else disk) as folder,
        trial(Path(folder), on_postgres=on_postgres, pause=0.6) as it,
    ):
        it.team.begin(annotators=16, adjudicators=4, admin=True)
        victims = list(islice(cycle(it.victims()), kills))
        chance.shuffle(victims)
        for victim in victims:
            it.carry_on(chance.randint(10, 40))
            it.strike(victim)
        it.carry_on(20)
        if on_postgres:
            without_redis(it)
        else:
            with filled(disk) if disk else it.full_disk():
                wait_for(lambda: it.team.setbacks.count(507) >= 20)
            it.carry_on(20)
        retried, team = it.verify(), it.team
        [(rerun,)] = it.rows("SELECT count(*) FROM annotation_job WHERE attempts > 1")
        print("PostgreSQL and Redis" if on_postgres else "SQLite", dict(Counter(victims)))
        print(f"  {len(team.waits)} saves and {len(team.decisions)} decisions, each there once")
        print(f"  {len(team.imports)} imports and {len(team.exports)} exports, all whole")
        print(f"  {rerun} jobs ran again by themselves; failed, then retried: {retried}")
        print(f"  failed requests by status: {team.tally()}; {time.monotonic() - began:.0f} s")


def main(kills="26", disk=None):
    if disk and shutil.disk_usage(disk).total > 10**9:
        sys.exit(f"{disk} would be filled, so it must be on a file system of under 1 GB.")
    for on_postgres in (False, True):
        run(int(kills), disk, on_postgres)


if __name__ == "__main__":
    main(*sys.argv[1:])
