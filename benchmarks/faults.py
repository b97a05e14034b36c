"""Kills while 20 simulated people work, on both set-ups.

    python -m benchmarks.faults [--kills 26] [--disk]

The kills are for each set-up. It starts its own servers on loopback, and needs Linux with Debian's
PostgreSQL and Redis. With --disk, which needs root, the home and the database have a small disk of
their own, which loses its power and is filled. Without, a limit on file sizes fills SQLite's.
"""

import argparse
import io
import random
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import nullcontext
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.disk import Disk
from tests.installation import wait_for
from tests.operating.team import PROJECT
from tests.operating.trial import trial

POWER_CUTS = 5


def cut_power(it, disk, name):
    """Just after a file of each kind has been called ready, and an upload has been accepted."""

    def made(path, **body):
        job = it.finish(it.call("POST", f"{PROJECT}/{path}", json=body).json()["id"])
        assert job["state"] == "done", job
        return job

    backup = disk.path / f"{name}.zip"
    it.installation.run("backup", backup)
    tagger = made("taggers", tagger="frequent")["result"]["name"]
    release = made("releases", name=name)["result"]["id"]
    it.team.exports.append(made("exports", format="jsonl")["id"])
    it.team.send(it.call, name, 500)
    with it.everything_killed():
        disk.lose_power()
    downloads = [f"releases/{release}/download", f"{PROJECT}/taggers/{tagger}/download"]
    for archive in [backup, *(io.BytesIO(it.call("GET", path).content) for path in downloads)]:
        assert zipfile.ZipFile(archive).testzip() is None


def fill(it, disk):
    """PostgreSQL stops if it cannot write its log, and has to be started again."""
    before = len(it.team.setbacks)
    with disk.filled() if disk else it.full_disk():
        wait_for(lambda: len(it.team.setbacks) >= before + 100)
    for other in it.others.values():
        other.start()
    print(f"Requests that failed on the full disk: {dict(Counter(it.team.setbacks[before:]))}")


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


def run(kills, with_disk, on_postgres):
    chance, began = random.Random(1), time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Disk() if with_disk else nullcontext() as disk,
        trial(Path(folder), on_postgres=on_postgres, pause=0.6, disk=disk and disk.path) as it,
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
        for number in range(POWER_CUTS if disk else 0):
            cut_power(it, disk, f"cut-{number}")
            it.carry_on(20)
        if disk or not on_postgres:
            fill(it, disk)
            it.carry_on(20)
        retried, team = it.verify(), it.team
        [(rerun,)] = it.rows("SELECT count(*) FROM annotation_job WHERE attempts > 1")
        print("PostgreSQL and Redis" if on_postgres else "SQLite", dict(Counter(victims)))
        print(f"  {len(team.waits)} saves and {len(team.decisions)} decisions, each there once")
        print(f"  {len(team.imports)} imports and {len(team.exports)} exports, all whole")
        print(f"  {rerun} jobs ran again by themselves; failed, then retried: {retried}")
        print(f"  failed requests by status: {team.tally()}; {time.monotonic() - began:.0f} s")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--kills", type=int, default=26)
    parser.add_argument("--disk", action="store_true")
    asked = parser.parse_args()
    for on_postgres in (False, True):
        run(asked.kills, asked.disk, on_postgres)


if __name__ == "__main__":
    main()
