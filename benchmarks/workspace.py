"""How long an annotator waits, in Chromium against the real server.

A time runs from the key's event, or from the start of navigation, until the frame that shows the
result has been painted. The text is made up, from a seed. Exits with 1 if a bar is missed.
"""

import json
import shutil
import sys
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from playwright.sync_api import Browser, Page, sync_playwright

from tests.installation import Installation

PASSWORD = "a benchmark's password"
LABELS = ("PER", "LOC", "ORG")
KEY_PRESSES = 40
OPENINGS = 5
TIMERS = """
const afterPaint = (record) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = record;
  channel.port2.postMessage(0);
});
let keyAt = 0;
window.waits = [];
addEventListener("keydown", (event) => (keyAt = event.timeStamp), true);
new MutationObserver((changes) => {
  const redrawn = ({ target, addedNodes }) =>
    target.closest?.("#text") && [...addedNodes].some((node) => node.matches?.(".section, mark"));
  const since = keyAt;
  if (changes.some(redrawn)) afterPaint(() => waits.push(performance.now() - since));
}).observe(document, { childList: true, subtree: true });
"""
TRANSFERRED = """() => [...performance.getEntriesByType("navigation"),
  ...performance.getEntriesByType("resource")].reduce((sum, each) => sum + each.transferSize, 0)"""


def document(random: Random, words: int) -> dict[str, Any]:
    """Prose in paragraphs, with every tenth word a span."""
    parts, spans, at = [], [], 0
    for number in range(1, words + 1):
        word = "".join(random.choices("etaoinshrdlu", k=random.randint(2, 8)))
        if number % 10 == 1:
            word = word.title()
            spans.append({"start": at, "end": at + len(word), "label": random.choice(LABELS)})
        parts.append(word + (".\n\n" if number % 120 == 0 else ". " if number % 20 == 0 else " "))
        at += len(parts[-1])
    return {"text": "".join(parts), "spans": spans}


class Bench:
    def __init__(self, installation: Installation, browser: Browser) -> None:
        self.installation, self.browser = installation, browser
        installation.run("user", "add", "a1", "--admin", "--password-stdin", stdin=PASSWORD)
        self.token = installation.json("user", "token", "a1")["token"]
        self.url = installation.serve()
        page = browser.new_page()
        page.goto(self.url)
        page.fill("[name=username]", "a1")
        page.fill("[name=password]", PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        self.login = page.context.storage_state()
        page.close()

    def suggest(self, project: str, documents: list[dict[str, Any]]) -> None:
        path = self.installation.home / f"{project}.jsonl"
        path.write_text("\n".join(map(json.dumps, documents)))
        self.installation.run("import", project, path, "--as", "suggestions")

    def mark(self, project: str, marked: dict[str, Any]) -> None:
        """Make a project of one document, whose spans are the annotator's own draft."""
        self.suggest(project, [marked])
        headers = {"Authorization": f"Token {self.token}"}
        with httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60) as api:
            task = api.post(f"projects/{project}/next").json()
            draft = {"revision": 0, "spans": marked["spans"]}
            api.put(f"annotations/{task['id']}", json=draft).raise_for_status()

    def open(self, project: str) -> Page:
        """In a new profile, so that nothing is cached."""
        page = self.browser.new_page(storage_state=self.login)
        page.add_init_script(TIMERS)
        page.goto(f"{self.url}/p/{project}/entities/annotate/")
        page.wait_for_function("() => waits.length > 0")
        return page

    def opening(self, project: str) -> float:
        waits = []
        for _ in range(OPENINGS):
            page = self.open(project)
            waits.append(page.evaluate("waits[0]"))
            page.close()
        return float(median(waits))

    def pressing(self, project: str, *keys: str) -> list[float]:
        """The wait after the last of these keys, again and again, at a quick person's pace."""
        page = self.open(project)
        for done in range(KEY_PRESSES):
            page.wait_for_timeout(400)
            for key in keys:
                page.keyboard.press(key)
            page.wait_for_function("done => waits.length > done + 1", arg=done)
        waits: list[float] = page.evaluate("waits.slice(1)")
        page.close()
        return waits


def measure(bench: Bench) -> list[tuple[str, float, float]]:
    """Each figure, with its bar."""
    random = Random(4)
    bench.suggest("notes", [document(random, 120) for _ in range(KEY_PRESSES + 2)])
    bench.mark("long", document(random, 20_000))
    bench.mark("longest", document(random, 100_000))
    page = bench.open("notes")
    page.wait_for_load_state("networkidle")
    figures = [("cold load, kB", page.evaluate(TRANSFERRED) / 1000, 200.0)]
    page.close()
    figures += [
        ("open 20,000 words with 2,000 spans, ms", bench.opening("long"), 500),
        ("open 100,000 words with 10,000 spans, ms", bench.opening("longest"), 2000),
    ]
    for name, project, keys, bar in [
        ("submit to next document drawn", "notes", ["Shift+Enter"], 50),
        ("new span drawn in 20,000 words", "long", ["Tab", "ArrowRight", "1"], 50),
        ("new span drawn in 100,000 words", "longest", ["Tab", "ArrowRight", "1"], 100),
    ]:
        waits = bench.pressing(project, *keys)
        figures.append((f"{name}, median ms", median(waits), bar))
        figures.append((f"{name}, 9th decile ms", quantiles(waits, n=10)[-1], bar))
    return figures


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        Installation(Path(folder, "home")) as installation,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        figures = measure(Bench(installation, browser))
    for name, figure, bar in figures:
        print(f"{name:<52}{figure:>8.0f}   bar {bar:<6.0f}{'' if figure < bar else 'MISSED'}")
    sys.exit(any(figure >= bar for _, figure, bar in figures))


if __name__ == "__main__":
    main()
