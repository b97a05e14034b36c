"""doccano under gunicorn with its Celery workers, and the requests of its pages."""

import json
from collections.abc import Iterable
from io import BytesIO
from zipfile import ZipFile

from playwright.sync_api import Page

from benchmarks.peers.processes import WEB_PROCESSES, Environment
from benchmarks.peers.tool import PASSWORD, Person, Task, Tool, wait_until
from benchmarks.peers.workload import LABELS, Document, Span

APP = Environment("doccano").packages / "backend"
LINE_IN_USE = ".vue-recycle-scroller__item-view:not([style*='-9999px'])"


class Doccano(Tool):
    name = package = "doccano"
    version = "1.8.4"
    # Its `postgresql` extra installs no driver, and it fails on newer releases of the rest.
    requirements = ("psycopg2-binary", "setuptools<70", "marshmallow<4", "numpy<2")
    formats = ("json",)
    text_selector = f"{LINE_IN_USE} text[id^='0:']"
    span_selector = f"{LINE_IN_USE} circle"
    draws_every_span = False
    submit_key = "Enter"

    def prepare(self) -> None:
        self._label_ids: dict[tuple[int, str], int] = {}
        self.server.variables |= {
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DATABASE_URL": self.postgres.new_database("doccano") + "?sslmode=disable",
            "DOCCANO_HOME": str(self.server.home),
            "MEDIA_ROOT": str(self.server.home / "media"),
            "DEBUG": "False",
            "STANDALONE": "True",
        }
        self.server.run("doccano", "init")
        self.server.run("doccano", "createuser", "--username", "admin", "--password", PASSWORD)

    def start(self) -> None:
        # This is `doccano webserver`, except that it listens on loopback alone.
        where = ("--bind", f"127.0.0.1:{self.server.port}", "--chdir", APP)
        self.server.start("gunicorn", *where, "--workers", str(WEB_PROCESSES), "config.wsgi")
        self.server.start("doccano", "task", "--concurrency", "2")

    def sign_in(self, name: str) -> Person:
        person = Person(self.server.url)
        person.post("/v1/auth/login/", {"username": name, "password": PASSWORD})
        return person

    def add_annotator(self, name: str, project: int) -> Person:
        passwords = dict.fromkeys(["password1", "password2"], PASSWORD)
        user = self.admin.post("/v1/users/create", {"username": name, **passwords})
        roles = {role["name"]: role["id"] for role in self.admin.get("/v1/roles")}
        membership = {"user": user["id"], "role": roles["annotator"]}
        self.admin.post(f"/v1/projects/{project}/members", membership)
        return self.sign_in(name)

    def add_project(self, name: str) -> int:
        kind = {"project_type": "SequenceLabeling", "resourcetype": "SequenceLabelingProject"}
        about = {"name": name, "description": name, "collaborative_annotation": False}
        project = self.admin.post("/v1/projects", about | kind)["id"]
        for key, label in enumerate(LABELS, start=1):
            body = {"text": label, "suffix_key": str(key)}
            made = self.admin.post(f"/v1/projects/{project}/span-types", body)
            self._label_ids[project, label] = made["id"]
        return project

    def load(self, project: int, documents: list[Document]) -> None:
        lines = "\n".join(json.dumps({"text": text, "label": spans}) for text, spans in documents)
        files = {"filepond": ("documents.jsonl", lines)}
        body = {
            "uploadIds": [self.admin.request("POST", "/v1/fp/process/", files=files).text],
            "task": "SequenceLabeling",
            "format": "JSONL",
            "encoding": "utf_8",
            "column_data": "text",
            "column_label": "label",
        }
        self._finish(self.admin.post(f"/v1/projects/{project}/upload", body)["task_id"])

    def export(self, project: int, format: str) -> bytes:
        path = f"/v1/projects/{project}/download"
        job = self.admin.post(path, {"format": "JSONL", "exportApproved": False})["task_id"]
        self._finish(job)
        return self.admin.request("GET", path, params={"taskId": job}).content

    def _finish(self, job: str) -> None:
        def is_ready() -> bool:
            status = self.admin.get(f"/v1/tasks/status/{job}")
            if status["ready"] and status["error"]:
                raise RuntimeError(status["error"])
            return status["ready"]

        wait_until(is_ready)

    def read_export(self, data: bytes) -> Iterable[tuple[str, Span]]:
        with ZipFile(BytesIO(data)) as archive:
            for name in archive.namelist():
                for row in map(json.loads, archive.read(name).splitlines()):
                    yield from ((row["text"], Span(*span)) for span in row["label"])

    def list_documents(self, project: int, word: str = "") -> int:
        page = self.admin.get(f"/v1/projects/{project}/examples", limit=30, offset=0, q=word)
        return page["count"]

    def progress(self, project: int) -> int:
        return self.admin.get(f"/v1/projects/{project}/metrics/progress")["total"]

    def next_task(self, person: Person, project: int, last: Task | None) -> Task:
        """It has no queue, so this is the first document that the person has not confirmed."""
        page = person.get(f"/v1/projects/{project}/examples", limit=1, offset=0, confirmed="false")
        (example,) = page["results"]
        _fetch_marks(person, f"/v1/projects/{project}/examples/{example['id']}")
        person.get(f"/v1/projects/{project}/metrics/progress")
        return Task(example["id"], example["text"])

    def submit(self, person: Person, project: int, task: Task, spans: list[Span]) -> None:
        path = f"/v1/projects/{project}/examples/{task.id}"
        for start, end, label in spans:
            offsets = {"start_offset": start, "end_offset": end}
            person.post(f"{path}/spans", {"label": self._label_ids[project, label], **offsets})
            _fetch_marks(person, path)
        person.post(f"{path}/states", {})

    def editing_path(self, project: int, document: Document) -> str:
        self.load(project, [document])
        return f"/projects/{project}/sequence-labeling?page=1"

    def open_queue(self, page: Page, project: int) -> None:
        page.goto(f"{self.server.url}/projects/{project}/sequence-labeling?page=1&isChecked=false")


def _fetch_marks(person: Person, example: str) -> None:
    person.get(f"{example}/spans")
    person.get(f"{example}/relations")
