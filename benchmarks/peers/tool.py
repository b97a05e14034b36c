"""What a tool's driver must do. To add a tool, subclass `Tool` and list it in `__main__.py`."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import requests
from playwright.sync_api import Page

from benchmarks.peers.processes import Environment, Postgres, Server
from benchmarks.peers.workload import Document, Span

PATIENCE = 180  # seconds, for any one wait
POLL = 0.1
PASSWORD = "a throwaway account's password"

Project = Any  # whatever a tool names one by


def wait_until(happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not happened():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(POLL)


class Person:
    """A cookie login. Each request opens a connection, since the peers' servers keep none."""

    def __init__(self, url: str, csrf_cookie: str = "csrftoken") -> None:
        self.url, self._csrf_cookie = url, csrf_cookie
        self.session = requests.Session()
        self.session.trust_env = False

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        self.session.headers["X-CSRFToken"] = self.session.cookies.get(self._csrf_cookie) or ""
        with self.session:
            answer = self.session.request(method, self.url + path, timeout=PATIENCE, **options)
        answer.raise_for_status()
        return answer

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, params=query).json()

    def post(self, path: str, body: Any = None, **query: Any) -> Any:
        return self.request("POST", path, json=body, params=query).json()


class Task(NamedTuple):
    id: int  # to submit under
    text: str


class Tool(ABC):
    name: str  # of its column
    package: str  # and of its virtual environment
    version: str
    requirements: tuple[str, ...] = ()  # what it needs beyond its own dependencies
    first_page = "/"
    formats = ("json", "conll")
    text_selector: str  # of the element that holds the text, or its first line
    span_selector: str  # of one element a span, at the span's start
    draws_every_span = True  # and not only those near the viewport
    submit_key: str
    blocked_urls: tuple[str, ...] = ()  # which would make the server call out
    admin: Person

    def __init__(self, server: Server, postgres: Postgres) -> None:
        self.server, self.postgres = server, postgres

    @classmethod
    def install(cls) -> None:
        environment = Environment(cls.package)
        if environment.versions().get(cls.package) != cls.version:
            environment.install(f"{cls.package}=={cls.version}", *cls.requirements)

    @abstractmethod
    def prepare(self) -> None:
        """Set the server's variables, and make its database."""

    @abstractmethod
    def start(self) -> None:
        """Start the web processes and the workers."""

    @abstractmethod
    def sign_in(self, name: str) -> Person: ...

    @abstractmethod
    def add_annotator(self, name: str, project: Project) -> Person: ...

    @abstractmethod
    def add_project(self, name: str) -> Project:
        """With the workload's labels, and otherwise the tool's defaults."""

    @abstractmethod
    def load(self, project: Project, documents: list[Document]) -> None:
        """Import one file, and wait. Documents without spans are left to be annotated."""

    @abstractmethod
    def export(self, project: Project, format: str) -> bytes: ...

    @abstractmethod
    def read_export(self, data: bytes) -> Iterable[tuple[str, Span]]:
        """Each span of a JSON export, with its document's text."""

    @abstractmethod
    def list_documents(self, project: Project, word: str = "") -> int:
        """Fetch the first 30 that hold the word, and give the number of all that do."""

    @abstractmethod
    def progress(self, project: Project) -> int:
        """Fetch the figures, and give the number of documents."""

    @abstractmethod
    def next_task(self, person: Person, project: Project, last: Task | None) -> Task:
        """Every request that the page makes to show another document."""

    @abstractmethod
    def submit(self, person: Person, project: Project, task: Task, spans: list[Span]) -> None:
        """Every request that the page makes for these spans and the submit key."""

    @abstractmethod
    def editing_path(self, project: Project, document: Document) -> str:
        """Import one document, and say where the admin edits its spans."""

    @abstractmethod
    def open_queue(self, page: Page, project: Project) -> None:
        """Go to where an annotator works through the documents."""

    def arm_label(self, page: Page) -> None:
        """Make the next drag over the text a span."""
        page.keyboard.press("1")
