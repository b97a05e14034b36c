"""Bulk pre-tagging by one Celery worker and by two: `python -m benchmarks.pretagging [DOCUMENTS]`.

It starts a throwaway Redis and installation, on PostgreSQL if GOLDSPAN_DATABASE_URL is set. The crf
tagger learns from ncbi-disease, whose sentences, five to a document, are also what it tags. Each
worker has one thread. At the end both are killed in mid-job, and a new one finishes it.
"""

import json
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks import corpora
from benchmarks.tagger_corpora import FILES, corpus
from tests.installation import Installation

CORPUS = "ncbi-disease"
RUNS = 3


@contextmanager
def redis(folder: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.terminate()


def prepare(goldspan: Installation, folder: str, documents: int) -> str:
    """A project with two versions, to be put in use in turn. Gives an admin's token."""
    chance, sentences = random.Random(0), [record.text for record in corpus(CORPUS)[0]]
    texts = Path(folder, "texts.jsonl")
    with texts.open("w") as file:
        for _ in range(documents):
            print(json.dumps({"text": " ".join(chance.sample(sentences, 5))}), file=file)
    gold = corpora.path(CORPUS) / FILES[CORPUS][0]
    goldspan.run("import", "bench", gold, texts)
    for _ in range(2):
        goldspan.run("train", "bench", "--tagger", "crf")
    goldspan.run("user", "add", "root", "--admin")
    return str(goldspan.json("user", "token", "root")["token"])


def follow(api: httpx.Client, job: int, until: float = 2) -> dict[str, Any]:
    """The job once it has ended, or has come so far."""
    while True:
        found: dict[str, Any] = api.get(f"jobs/{job}").json()
        assert found["state"] not in ("failed", "cancelled"), found
        if found["state"] == "done" or found["progress"] >= until:
            return found
        time.sleep(0.1)


def processor_seconds(processes: Sequence[subprocess.Popen[bytes]]) -> list[float]:
    """Each one's so far, on Linux. They show how work was shared, however busy the machine is."""
    stats = (Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2] for each in processes)
    return [sum(map(int, stat.split()[11:13])) / os.sysconf("SC_CLK_TCK") for stat in stats]


def measure(goldspan: Installation, api: httpx.Client, documents: int) -> None:
    versions = cycle(["crf-1", "crf-2"])

    def begin() -> int:
        return int(api.post("projects/bench/pretag", json={"tagger": next(versions)}).json()["id"])

    def timed() -> float:
        began = time.monotonic()
        assert follow(api, begin())["result"]["documents"] == documents
        return time.monotonic() - began

    api.patch("projects/bench/loop", json={"on": False}).raise_for_status()
    seconds = {}
    for workers in (1, 2):
        goldspan.start("worker", "--queue", "taggers")
        timed()  # the new worker starts, and the first also tokenizes
        before = processor_seconds(working := goldspan.processes[-workers:])
        seconds[workers] = median(timed() for _ in range(RUNS))
        used = zip(before, processor_seconds(working), strict=True)
        shares = " + ".join(f"{(after - start) / RUNS:.1f}" for start, after in used)
        rate = documents / seconds[workers]
        print(f"{workers} working: {seconds[workers]:.1f} s, {rate:,.0f} documents a second")
        print(f"  processor time of a run: {shares} s")
    print(f"Two are {seconds[1] / seconds[2]:.2f} times as fast as one.", flush=True)

    follow(api, job := begin(), until=0.3)
    for worker in goldspan.processes[-2:]:
        worker.kill()
    goldspan.start("worker", "--queue", "taggers")
    result = follow(api, job)["result"]
    assert result["skipped"] + result["documents"] == documents
    print(f"After the kill, {result['skipped']:,} were kept and {result['documents']:,} tagged.")


def main(documents: int = 20_000) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with TemporaryDirectory() as folder, redis(folder) as broker:
        os.environ["GOLDSPAN_REDIS_URL"] = broker
        with Installation(Path(folder, "home")) as goldspan:
            headers = {"Authorization": f"Token {prepare(goldspan, folder, documents)}"}
            url = f"{goldspan.serve()}/api/v1/"
            goldspan.processes.pop().terminate()  # the worker that comes with a server
            with httpx.Client(base_url=url, headers=headers, timeout=60) as api:
                measure(goldspan, api, documents)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
