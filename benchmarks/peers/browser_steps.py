"""The steps that are timed in headless Chromium, to the nearest frame."""

import gzip
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, Response, sync_playwright

from benchmarks.peers import workload
from benchmarks.peers.report import spread
from benchmarks.peers.tool import PATIENCE, Tool
from benchmarks.peers.trial import Trial

PROBE = Path(__file__).with_name("probe.js").read_text()
OFFLINE = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--disable-sync", "--disable-component-update", "--disable-background-networking"),
]
SETTLE_MS = 1000
SLOW_MS = 15_000  # a document that takes longer to open is opened only twice more


class Tab:
    """The admin's tab in a new browser, whose cache is empty."""

    def __init__(self, tool: Tool, page: Page) -> None:
        self.tool, self.page = tool, page
        self.answers: list[Response] = []
        self.sizes: list[int] = []
        page.on("response", lambda answer: self.answers.append(answer))
        network = page.context.new_cdp_session(page)  # Playwright's own routes disable the cache
        network.send("Network.enable")
        network.send("Network.setBlockedURLs", {"urls": list(tool.blocked_urls)})
        network.on("Network.loadingFinished", lambda e: self.sizes.append(e["encodedDataLength"]))

    def seen(self) -> Any:
        return self.page.wait_for_function("() => probe.seen", polling=100).json_value()

    def call(self, function: str, *arguments: Any) -> Any:
        return self.page.evaluate(f"all => probe.{function}(...all)", list(arguments))

    def visit(self, path: str) -> Any:
        self.page.goto("about:blank")
        self.page.wait_for_timeout(SETTLE_MS)
        self.page.goto(self.tool.server.url + path, wait_until="commit")
        seen = self.seen()
        self.page.wait_for_timeout(SETTLE_MS)
        return seen

    def wait_after_input(self) -> float:
        seen = self.seen()
        return float(seen["drawn"] - seen["input"])

    def mark(self, words: re.Match[str]) -> float:
        mouse = self.page.mouse
        self.tool.arm_label(self.page)
        box = self.call("boxOf", self.tool.text_selector, *words.span())
        middle = box["top"] + box["height"] / 2
        mouse.move(box["left"] + 1, middle)
        mouse.down()
        mouse.move(box["right"] - 1, middle, steps=3)
        self.call("followNewSpan", self.tool.span_selector, box["left"])
        mouse.up()
        wait = self.wait_after_input()
        self.page.wait_for_timeout(SETTLE_MS)
        return wait


@contextmanager
def new_tab(tool: Tool) -> Iterator[Tab]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        context = browser.new_context(viewport={"width": 1440, "height": 900}, bypass_csp=True)
        context.set_default_timeout(PATIENCE * 1000)
        context.add_init_script(PROBE)
        for name, value in tool.admin.session.cookies.items():
            context.add_cookies([{"name": name, "value": value, "url": tool.server.url}])
        yield Tab(tool, context.new_page())


def draw(trial: Trial) -> None:
    for shape in workload.SHAPES:
        with trial.attempt(f"Open {shape} document, ms"), new_tab(trial.tool) as tab:
            _draw(trial, tab, shape)


def _draw(trial: Trial, tab: Tab, shape: str) -> None:
    tool, document = trial.tool, workload.documents(shape)[0]
    path, spans = tool.editing_path(trial.new_project(), document), len(document.spans)
    wanted = json.dumps([tool.span_selector, spans, tool.draws_every_span])
    tab.page.add_init_script(f"probe.followLoad(...{wanted})")
    cold = tab.visit(path)["drawn"]
    if shape == "short":
        gzipped = sum(len(gzip.compress(each.body(), 6)) for each in tab.answers if each.ok)
        trial.record("Cold load: transferred, kB", sum(tab.sizes) / 1000)
        trial.record("Cold load: if all were gzipped, kB", gzipped / 1000)
        trial.record("Cold load: short document drawn, ms", float(cold))
    tab.page.screenshot(path=trial.report.folder / f"{tool.name}-{shape}.png")
    visits = [tab.visit(path) for _ in range(2 if cold > SLOW_MS else trial.repeats.openings)]
    trial.record(f"Open {shape} document, ms", spread([float(each["drawn"]) for each in visits]))
    trial.record(f"Spans drawn in {shape} document", f"{visits[-1]['value']:,} of {spans:,}")
    with trial.attempt(row := f"Add a span in {shape} document, ms"):
        words = list(re.finditer(r"\w+", document.text))[: trial.repeats.spans]
        trial.record(row, spread([tab.mark(word) for word in words]))


def submit(trial: Trial) -> None:
    tool, project, waits = trial.tool, trial.new_queue(), []
    with new_tab(tool) as tab:
        tool.open_queue(tab.page, project)
        for _ in range(trial.repeats.submits):
            text = tab.page.locator(tool.text_selector).first.text_content() or ""
            tab.page.wait_for_timeout(SETTLE_MS / 2)
            tab.mark(next(re.finditer(r"\w+ \w+", text)))
            tab.call("followNextText", tool.text_selector)
            tab.page.keyboard.press(tool.submit_key)
            waits.append(tab.wait_after_input())
    trial.record("Submit to next document drawn, ms", spread(waits))
