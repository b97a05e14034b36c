"""Label Studio under uWSGI, with its makers' options, and the requests of its Data Manager."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from playwright.sync_api import Page

from benchmarks.peers.processes import WEB_PROCESSES, Environment
from benchmarks.peers.tool import PASSWORD, Person, Task, Tool
from benchmarks.peers.workload import LABELS, Document, Span

APP = Environment("label-studio").packages / "label_studio"
UWSGI = """
    --module core.wsgi:application --master --lazy-apps --single-interpreter --enable-threads
    --thunder-lock --need-app --die-on-term --buffer-size 65535 --post-buffering 4096
    --http-timeout 300 --max-requests 5000 --reload-on-rss 2048 --disable-logging --log-5xx
"""
HIDDEN_BY_DEFAULT = """
    inner_id annotations_results annotations_ids predictions_score predictions_model_versions
    predictions_results file_upload storage_filename created_at updated_at updated_by
    avg_lead_time draft_exists
"""
COUNTS = "task_count,task_number,annotation_count,num_tasks_with_annotations,queue_total"


class LabelStudio(Tool):
    name = package = "label-studio"
    version = "1.23.2"
    requirements = ("label-studio[uwsgi]",)
    first_page = "/user/login/"
    text_selector = ".lsf-htx-richtext"
    span_selector = ".htx-highlight[data-label]"
    submit_key = "Control+Enter"
    blocked_urls = ("*/heidi-tips*",)

    def prepare(self) -> None:
        self.postgres.new_database("label_studio")
        self.server.variables |= {
            "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
            "BASE_DATA_DIR": str(self.server.home),
            "DJANGO_DB": "default",
            "POSTGRE_HOST": "127.0.0.1",
            "POSTGRE_PORT": str(self.postgres.port),
            "POSTGRE_USER": "peers",
            "POSTGRE_NAME": "label_studio",
            "LOG_LEVEL": "WARNING",
            "FEATURE_FLAGS_OFFLINE": "true",
            **dict.fromkeys(["DEBUG", "COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"], "false"),
            **dict.fromkeys(["SENTRY_DSN", "FRONTEND_SENTRY_DSN"], ""),
        }
        self.server.run("python", APP / "manage.py", "migrate")

    def start(self) -> None:
        self.server.variables["APP_WEBSERVER"] = "uwsgi"
        where = ("--http", f"127.0.0.1:{self.server.port}", "--chdir", APP)
        self.server.start("uwsgi", *where, "--processes", str(WEB_PROCESSES), *UWSGI.split())

    def sign_in(self, name: str) -> Person:
        """Signing up signs in."""
        person = Person(self.server.url)
        person.request("GET", "/user/signup/")
        form = {"email": f"{name}@example.com", "password": PASSWORD, "persist_session": "on"}
        if not person.request("POST", "/user/signup/", data=form, allow_redirects=False).next:
            raise RuntimeError(f"{name} could not sign up")
        return person

    def add_annotator(self, name: str, project: int) -> Person:
        return self.sign_in(name)  # everyone sees every project

    def add_project(self, name: str) -> int:
        labels = "".join(f'<Label value="{each}"/>' for each in LABELS)
        parts = f'<Labels name="label" toName="text">{labels}</Labels>'
        parts += '<Text name="text" value="$text"/>'
        body = {"title": name, "label_config": f"<View>{parts}</View>"}
        return self.admin.post("/api/projects", body)["id"]

    def load(self, project: int, documents: list[Document]) -> None:
        tasks = [
            {"data": {"text": text}}
            | ({"annotations": [{"result": _regions(text, spans)}]} if spans else {})
            for text, spans in documents
        ]
        files = {"tasks.json": ("tasks.json", json.dumps(tasks))}
        self.admin.request("POST", f"/api/projects/{project}/import", files=files)

    def export(self, project: int, format: str) -> bytes:
        query = {"exportType": "JSON" if format == "json" else "CONLL2003"}
        return self.admin.request("GET", f"/api/projects/{project}/export", params=query).content

    def read_export(self, data: bytes) -> Iterable[tuple[str, Span]]:
        for task in json.loads(data):
            for region in (each for work in task["annotations"] for each in work["result"]):
                value = region["value"]
                yield task["data"]["text"], Span(value["start"], value["end"], *value["labels"])

    def list_documents(self, project: int, word: str = "") -> int:
        view = _saved_view(self.admin, project, word)
        page = self.admin.get("/api/tasks", page=1, page_size=30, view=view, project=project)
        return page["total"]

    def progress(self, project: int) -> int:
        counts = self.admin.get(
            "/api/dm/project", interaction="timer", include=COUNTS, project=project
        )
        return counts["task_count"]

    def next_task(self, person: Person, project: int, last: Task | None) -> Task:
        """As after "Label All Tasks". A body with filters would make the server ignore locks."""
        task = person.post("/api/dm/actions", {"project": project}, id="next_task", project=project)
        person.get("/api/label_links", project=project, expand="label")
        return Task(task["id"], task["data"]["text"])

    def submit(self, person: Person, project: int, task: Task, spans: list[Span]) -> None:
        work = {"project": project, "lead_time": 1, "result": _regions(task.text, spans)}
        person.post(f"/api/tasks/{task.id}/annotations", work, project=project)

    def editing_path(self, project: int, document: Document) -> str:
        self.load(project, [document])
        (task,) = self.admin.get("/api/tasks", page=1, page_size=1, project=project)["tasks"]
        return f"/projects/{project}/data?task={task['id']}"

    def open_queue(self, page: Page, project: int) -> None:
        page.goto(f"{self.server.url}/projects/{project}/data")
        page.get_by_text("Label All Tasks").click()


def _regions(text: str, spans: list[Span]) -> list[dict[str, Any]]:
    return [
        {
            "id": f"s{start}",
            "type": "labels",
            "origin": "manual",
            "from_name": "label",
            "to_name": "text",
            "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]},
        }
        for start, end, label in spans
    ]


@cache
def _saved_view(admin: Person, project: int, word: str) -> int:
    """Its list is read through a view, which holds the filter and the hidden columns."""
    hidden = [f"tasks:{column}" for column in HIDDEN_BY_DEFAULT.split()]
    contains = {"filter": "filter:tasks:data.text", "operator": "contains", "type": "String"}
    view = {
        "type": "list",
        "target": "tasks",
        "title": word or "Default",
        "hiddenColumns": dict.fromkeys(["explore", "labeling"], hidden),
        "filters": {"conjunction": "and", "items": [{**contains, "value": word}] if word else []},
    }
    return admin.post("/api/dm/views", {"project": project, "data": view})["id"]
