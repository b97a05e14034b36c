"""Simulated people at work through the API. Like the pages, they repeat a request that fails."""

import json
import random
import threading
import time
from collections import Counter

import httpx

PROJECT = "projects/notes"
NAMES = ["Ada", "Bob", "Eve", "Ivy", "Joe", "Kim"]
PATIENCE = 120  # seconds


def notes(prefix, count):
    texts = (f"{NAMES[n % 6]} met {NAMES[n // 6 % 6]} about claim {n}." for n in range(count))
    lines = (json.dumps({"id": f"{prefix}-{n}", "text": text}) for n, text in enumerate(texts))
    return "\n".join(lines)


class Team:
    def __init__(self, url, tokens, pause):
        self.url, self.tokens, self.pause = url, tokens, pause
        self.stopping = threading.Event()
        self.saves = {}  # each acknowledged annotation's id: its revision and ranges
        self.decisions = {}  # each acknowledged conflict's id: its ranges
        self.imports = {}  # the prefix of each accepted file's ids: its size
        self.exports = []
        self.setbacks = []  # each failed request's status, or 0 for no answer
        self.waits = []  # the seconds that each save took
        self.faults = []
        self._threads = []

    def begin(self, annotators, adjudicators=0, admin=False):
        parts = [(self._annotate, f"annotator-{n}") for n in range(annotators)]
        parts += [(self._adjudicate, f"adjudicator-{n}") for n in range(adjudicators)]
        self._adjudicators = adjudicators
        for part in parts + [(self._administer, "admin")] * admin:
            self._threads.append(threading.Thread(target=self._work, args=part, daemon=True))
            self._threads[-1].start()

    def end(self):
        self.stopping.set()
        for thread in self._threads:
            thread.join()

    def caller(self, name):
        headers = {"Authorization": f"Token {self.tokens[name]}"}
        options = {"timeout": 30, "trust_env": False, "verify": False}  # plain http on loopback
        client = httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, **options)

        def call(method, path, allowed=(), **content):
            deadline = time.monotonic() + PATIENCE
            while time.monotonic() < deadline:
                try:
                    answer = client.request(method, path, **content)
                except httpx.TransportError:
                    self.setbacks.append(0)
                else:
                    if answer.is_success or answer.status_code in allowed:
                        return answer
                    assert answer.status_code in (503, 507), f"{method} {path}: {answer.text}"
                    self.setbacks.append(answer.status_code)
                time.sleep(0.3)
            raise TimeoutError(f"{method} {path} never succeeded")

        return call

    def send(self, call, prefix, count):
        file = {"file": (f"{prefix}.jsonl", notes(prefix, count))}
        job = call("POST", f"{PROJECT}/imports", files=file).json()["id"]
        self.imports[prefix] = count
        return job

    def check_export(self, call, job):
        """Whenever it is offered, it is whole."""
        file = call("GET", f"jobs/{job}/download", allowed=[404])
        if file.status_code == 200:
            documents = call("GET", f"jobs/{job}").json()["result"]["documents"]
            assert len([*map(json.loads, file.text.splitlines())]) == documents
        return file.status_code == 200

    def tally(self):
        return dict(Counter(self.setbacks))

    def _work(self, step, name):
        call, chance = self.caller(name), random.Random(name)
        try:
            while not self.stopping.wait(self.pause * chance.uniform(0.5, 1.5)):
                step(call, chance, name)
        except Exception as error:
            self.faults.append(f"{name}: {error!r}")

    def _annotate(self, call, chance, name):
        answer = call("POST", f"{PROJECT}/next")
        if answer.status_code == 204:
            return
        task = answer.json()
        assert task["id"] not in self.saves, "submitted work was handed out again"
        revision = task["revision"]
        for submit, ranges in (
            (False, [(0, 3)]),
            (True, [(0, 3), (8, 11)][: chance.randint(1, 2)]),
        ):
            spans = [{"start": start, "end": end, "label": "PER"} for start, end in ranges]
            save, began = {"revision": revision, "spans": spans, "submit": submit}, time.monotonic()
            revision = call("PUT", f"annotations/{task['id']}", json=save).json()["revision"]
            self.waits.append(time.monotonic() - began)
            self.saves[task["id"]] = (revision, ranges)

    def _adjudicate(self, call, chance, name):
        for conflict in call("GET", f"{PROJECT}/conflicts?order=document").json()["results"]:
            if name == f"adjudicator-{conflict['id'] % self._adjudicators}":
                spans = chance.choice(conflict["candidates"])["spans"]
                call("PUT", f"conflicts/{conflict['id']}/decision", json={"spans": spans})
                self.decisions[conflict["id"]] = [(each["start"], each["end"]) for each in spans]

    def _administer(self, call, chance, name):
        """Keeps the workers busy, so that a kill finds them in the middle of something."""
        if self.exports:
            self.check_export(call, self.exports[-1])
        is_quiet = call("GET", "jobs?state=queued").json()["count"] < 4
        if not self.exports or (is_quiet and chance.random() < 0.4):
            self.send(call, f"more-{len(self.imports)}", 500)
            export = call("POST", f"{PROJECT}/exports", json={"format": "jsonl"})
            self.exports.append(export.json()["id"])
