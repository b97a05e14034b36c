"""Adjudication through the real program, its API and its page.

`headline` needs GOLDSPAN_CORPORA, and `speed` Chromium. Name the parts to run, or none for all.
"""

import http.client
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import corpora
from tests.installation import Installation, wait_for

PASSWORD = "only for this benchmark"
BATCH = 50
BARS = {0: 76, 250: 85, 700: 90}  # entity F1 after so many decisions
DOCUMENTS, NAMES_A_DOCUMENT = 20_000, 5
KEYS, KEY_PAUSE = 200, 150  # milliseconds between keys: faster than anyone reads

# From each key to the end of the first frame that shows another conflict.
STOPWATCH = """
window.waits = [];
addEventListener("keydown", ({ timeStamp }) => {
  const shown = document.querySelector(".choice");
  const look = () => requestAnimationFrame(() => setTimeout(() =>
    shown.isConnected ? look() : waits.push(performance.now() - timeStamp)));
  look();
}, true);
"""


class Client:
    def __init__(self, program: Installation) -> None:
        program.run("user", "add", "judge", "--admin", "--password-stdin", stdin=PASSWORD)
        token = program.run("user", "token", "judge").stdout.decode().split()[-1]
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.url = program.serve()

    def call(self, method: str, path: str, body: Any = None) -> Any:
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"))
        connection.request(method, f"/api/v1/{path}", body and json.dumps(body), self.headers)
        response = connection.getresponse()
        content = response.read()
        assert response.status == 200, content
        return json.loads(content)


def headline(program: Installation) -> None:
    """Answer each conflict with the experts' spans that overlap it, in batches, with no pause."""
    corpus = corpora.path("crowd-ner")
    lines = map(json.loads, (corpus / "gold.jsonl").read_text().splitlines())
    experts = {record["id"]: record["spans"] for record in lines}
    program.run("import", "crowd", corpus / "annotations.jsonl")
    client, decided, waits = Client(program), 0, []
    for target, bar in BARS.items():
        while decided < target:
            began = time.perf_counter()
            page = client.call("GET", f"projects/crowd/conflicts?order=uncertain&page_size={BATCH}")
            waits.append(time.perf_counter() - began)
            for conflict in page["results"]:
                spans = [
                    span
                    for span in experts[conflict["document"]]
                    if span["start"] < conflict["end"] and conflict["start"] < span["end"]
                ]
                client.call("PUT", f"conflicts/{conflict['id']}/decision", {"spans": spans})
                decided += 1
        guess = program.home / "proposal.jsonl"
        program.run("export", "crowd", "--source", "proposal", "-o", guess)
        f1 = program.json("score", corpus / "gold.jsonl", guess)["entities"]["f1"]
        print(f"{decided:3} decisions: F1 {100 * f1:.1f} (bar {bar})")
    print(f"A fresh list took {statistics.median(waits):.1f} s (median).")


def speed(program: Installation) -> None:
    """Press Enter over and over in a layer with 100,000 open conflicts, as the worker relearns."""
    from playwright.sync_api import sync_playwright

    source = program.home.parent / "disputed.jsonl"
    chance = random.Random(0)
    source.write_text("\n".join(json.dumps(_disputed(chance)) for _ in range(DOCUMENTS)))
    program.run("import", "large", source)
    client = Client(program)

    def deal(size: int = 12) -> Any:
        return client.call(
            "POST", "projects/large/conflicts/next", {"order": "uncertain", "size": size}
        )

    began = time.perf_counter()
    wait_for(lambda: time.sleep(1) or deal(0)["expected_wrong"] is not None, 600)
    before = deal()["open"]
    print(f"{before:,} open conflicts, with proposals after {time.perf_counter() - began:.0f} s.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{client.url}/p/large/entities/adjudicate/")
        page.fill("[name=username]", "judge")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_selector(".choice")
        page.evaluate(f"() => {{ {STOPWATCH} }}")
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        for pressed in range(1, KEYS + 1):
            page.keyboard.press("Enter")
            page.wait_for_timeout(KEY_PAUSE)
            while page.evaluate("waits.length") < pressed:
                page.wait_for_timeout(KEY_PAUSE)
        wait_for(lambda: page.wait_for_timeout(200) or deal(0)["open"] == before - KEYS)
        _report("Key to next conflict drawn", page.evaluate("waits"))
        spent = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        print(f"The page's processor time a key: {1000 * spent['TaskDuration'] / KEYS:.0f} ms")
    cards = deal(50)["cards"]
    _report(
        "Saving a decision", _times(lambda: client.call("PUT", cards.pop()["url"], {"spans": []}))
    )
    _report("Dealing a hand of 12", _times(deal))
    _report(
        "Listing 50", _times(lambda: client.call("GET", "projects/large/conflicts?order=uncertain"))
    )


def _disputed(chance: random.Random) -> dict[str, Any]:
    """A document in which two simulated annotators differ over every name."""
    text, first, second = "", [], []
    for _ in range(NAMES_A_DOCUMENT):
        text += "On that day we heard from "
        name = "".join(chance.choices("aeiklmnorst", k=chance.randint(4, 6))).title()
        span = {"start": len(text), "end": len(text) + len(name), "label": "PER"}
        first.append(span)
        second += chance.choice([[], [span | {"label": "ORG"}]])
        text += f"{name} about the claim. "
    work = [{"annotator": "a", "spans": first}, {"annotator": "b", "spans": second}]
    return {"text": text.strip(), "annotations": work}


def _times(call: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(40):
        began = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - began))
    return times


def _report(what: str, times: list[float]) -> None:
    slow = statistics.quantiles(times, n=20)[-1]
    print(f"{what}: median {statistics.median(times):.0f} ms, 95th percentile {slow:.0f} ms")


if __name__ == "__main__":
    parts = {"headline": headline, "speed": speed}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as made:
            parts[name](made)
