"""Goldspan as `goldspan serve` runs it, without extras or Redis, and the requests of its pages."""

import html
import json
import re
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.peers.processes import WEB_PROCESSES, Environment
from benchmarks.peers.tool import PASSWORD, Person, Task, Tool, wait_until
from benchmarks.peers.workload import LABELS, Document, Span

CHECKOUT = Path(__file__).resolve().parents[2]
LAYER = "entities"
API = "/api/v1"


class Goldspan(Tool):
    name = package = "goldspan"
    first_page = "/login/"
    text_selector = "#text"
    span_selector = "#text mark[data-label]:not(.suggestion)"
    submit_key = "Shift+Enter"  # which is Enter, and does not ask about suggestions

    @classmethod
    def install(cls) -> None:
        _install_checkout()

    def prepare(self) -> None:
        self.server.variables |= {"GOLDSPAN_HOME": str(self.server.home), **self._database()}
        self.server.run(
            "goldspan", "user", "add", "admin", "--admin", "--password-stdin", stdin=PASSWORD
        )

    def _database(self) -> dict[str, str]:
        return {"GOLDSPAN_DATABASE_URL": self.postgres.new_database("goldspan")}

    def start(self) -> None:
        options = (f"--port={self.server.port}", f"--processes={WEB_PROCESSES}")
        self.server.start("goldspan", "serve", *options)

    def sign_in(self, name: str) -> Person:
        person = Person(self.server.url, csrf_cookie="goldspan_csrf")
        person.request("GET", "/login/")
        form = {"username": name, "password": PASSWORD}
        if not person.request("POST", "/login/", data=form, allow_redirects=False).is_redirect:
            raise RuntimeError(f"{name} could not sign in")
        return person

    def add_annotator(self, name: str, project: str) -> Person:
        self.admin.post(f"{API}/users", {"name": name, "password": PASSWORD})
        self.admin.post(f"{API}/projects/{project}/members", {"name": name})
        return self.sign_in(name)

    def add_project(self, name: str) -> str:
        layer = {"name": LAYER, "labels": [{"name": label} for label in LABELS]}
        return self.admin.post(f"{API}/projects", {"name": name, "layer": layer})["slug"]

    def load(self, project: str, documents: list[Document], **options: str) -> None:
        lines = "\n".join(
            json.dumps({"text": text} | ({"spans": [s._asdict() for s in spans]} if spans else {}))
            for text, spans in documents
        )
        files = {"files": ("documents.jsonl", lines)}
        upload = self.admin.request("POST", f"{API}/projects/{project}/uploads", files=files).json()
        self._finish(self.admin.post(f"{API}/projects/{project}/imports", upload | options))

    def export(self, project: str, format: str) -> bytes:
        body = {"format": "jsonl" if format == "json" else format}
        job = self.admin.post(f"{API}/projects/{project}/exports", body)
        self._finish(job)
        return self.admin.request("GET", f"{API}/jobs/{job['id']}/download").content

    def _finish(self, job: dict[str, Any]) -> None:
        def is_done() -> bool:
            now = self.admin.get(f"{API}/jobs/{job['id']}")
            if now["error"]:
                raise RuntimeError(now["error"])
            return now["state"] == "done"

        wait_until(is_done)

    def read_export(self, data: bytes) -> Iterable[tuple[str, Span]]:
        for row in map(json.loads, data.splitlines()):
            for span in row["spans"]:
                yield row["text"], Span(span["start"], span["end"], span["label"])

    def list_documents(self, project: str, word: str = "") -> int:
        """The rows as HTML, and whatever the page would then fetch to complete them."""
        paths, count = [f"/p/{project}/{LAYER}/documents/?q={word}"], ""
        for path in paths:
            part = self.admin.request("GET", path, headers={"HX-Request": "true"}).text
            paths += map(html.unescape, re.findall(r'hx-get="([^"]+)" hx-trigger="load"', part))
            count = next(iter(re.findall(r'id="count">([\d,]+) document', part)), count)
        return int(count.replace(",", ""))

    def progress(self, project: str) -> int:
        return self.admin.get(f"{API}/projects/{project}/progress")["documents"]

    def next_task(self, person: Person, project: str, last: Task | None) -> Task:
        work = person.post(f"{API}/projects/{project}/next", layer=LAYER, after=last and last.id)
        return Task(work["id"], work["document"]["text"])

    def submit(self, person: Person, project: str, task: Task, spans: list[Span]) -> None:
        work = {
            "spans": [s._asdict() | {"text": task.text[s.start : s.end]} for s in spans],
            "dismissed": [],
            "note": "",
            "seconds": 1,
            "offer_values": True,
            "submit": True,
            "revision": 0,
        }
        person.request("PUT", f"{API}/annotations/{task.id}", json=work)

    def editing_path(self, project: str, document: Document) -> str:
        self.load(project, [document], annotator="admin", **{"as": "annotations"})
        (work,) = self.admin.get(f"{API}/projects/{project}/my-annotations")["results"]
        return f"/p/{project}/{LAYER}/annotate/?annotation={work['id']}"

    def open_queue(self, page: Page, project: str) -> None:
        page.goto(f"{self.server.url}/p/{project}/{LAYER}/annotate/")
        page.locator("#text .section").first.wait_for()

    def arm_label(self, page: Page) -> None:
        for key in ("Escape", "Escape", "1"):  # or it would relabel the last span, or disarm
            page.keyboard.press(key)


class GoldspanOnSqlite(Goldspan):
    name = "goldspan-sqlite"

    def _database(self) -> dict[str, str]:
        return {}


@cache
def _install_checkout() -> None:
    """Once in every run, since the code may have changed where its version has not."""
    environment = Environment(Goldspan.package)
    shutil.rmtree(environment.path, ignore_errors=True)  # with what it may no longer depend on
    environment.install(str(CHECKOUT))
