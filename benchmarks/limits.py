"""Input past the limits, sent to a server capped in memory and time: python -m benchmarks.limits"""

import io
import json
import re
import resource
import socket
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path
from typing import Any

import httpx

from tagging import limits
from tests.installation import Installation, wait_for
from tests.serving import QuietHandler, serving

MEMORY, CPU_SECONDS = 10**9, 60  # for each process
PROJECT = "projects/limits"

# A limit's name in the manual, words that its refusal must hold, and the attempt, which is timed.
Trial = tuple[str, str, Callable[[], str]]


class Server:
    def __init__(self, url: str, token: str) -> None:
        headers = {"Authorization": f"Token {token}"}
        self.api = httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=120)

    def call(self, method: str, path: str, **options: Any) -> str:
        """The answer or, if it starts a job, how the job ends."""
        answer = self.api.request(method, path, **options)
        if answer.status_code != 202:
            return answer.text
        job = f"jobs/{answer.json()['id']}"
        wait_for(lambda: self.api.get(job).json()["state"] not in ("queued", "running"), 120)
        return self.api.get(job).text

    def imported(self, name: str, content: bytes) -> str:
        return self.call("POST", f"{PROJECT}/imports", files={"file": (name, content)})

    def record(self, **fields: Any) -> str:
        return self.imported("one.jsonl", json.dumps({"text": "a", **fields}).encode())

    def announced(self, kind: str, length: int) -> str:
        """The answer to a request's head alone, which states the length of its body."""
        url, token = self.api.base_url, self.api.headers["Authorization"]
        with socket.create_connection((url.host, url.port), timeout=30) as line:
            line.sendall(
                f"POST {url.path}{PROJECT}/imports HTTP/1.0\r\nHost: {url.host}\r\n"
                f"Authorization: {token}\r\nContent-Type: {kind}\r\n"
                f"Content-Length: {length}\r\n\r\n".encode()
            )
            return line.makefile().read()

    def hurried(self) -> str:
        """The first refusal, if any, of half a minute's requests on one connection."""
        url, headers = self.api.base_url, {"Authorization": self.api.headers["Authorization"]}
        deadline = time.monotonic() + 30
        with closing(HTTPConnection(url.host, url.port, timeout=30)) as line:  # httpx is too slow
            while time.monotonic() < deadline:
                line.request("GET", "/healthz", headers=headers)
                answer = line.getresponse()
                said = answer.read().decode()
                if answer.status != 200:
                    return said
        return "The machine was too slow to reach the limit, or there is none."


def zipped(names: list[str], megabytes: int = 0) -> bytes:
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as pack:
        for name in names:
            with pack.open(name, "w", force_zip64=True) as file:
                for _ in range(megabytes):
                    file.write(b"a" * 10**6)
    return made.getvalue()


def sizes(s: Server) -> Iterator[Trial]:
    form, layer = "multipart/form-data; boundary=x", f"{PROJECT}/layers/entities"
    yield "UPLOAD_BYTES", "2,000 MB", lambda: s.announced(form, limits.UPLOAD_BYTES + 1)
    yield "DATA_UPLOAD_MAX_MEMORY_SIZE", "32 MB", lambda: s.announced("application/json", 10**9)
    files = [("file", (f"{n}.txt", b"a" * 1000)) for n in range(10_001)]
    upload = partial(s.call, "POST", f"{PROJECT}/uploads")
    yield "DATA_UPLOAD_MAX_NUMBER_FILES", "10,000 files", lambda: upload(files=files)
    fields = {str(n): "a" for n in range(10_001)}
    yield "DATA_UPLOAD_MAX_NUMBER_FIELDS", "10,000 fields", lambda: upload(data=fields)
    bomb = zipped(["a.txt"], limits.UNZIPPED_BYTES // 10**6 + 1)
    yield "UNZIPPED_BYTES", "2,000 MB", lambda: s.imported("a.zip", bomb)
    crowd = zipped([f"{n}.txt" for n in range(limits.ZIP_ENTRIES + 1)])
    yield "ZIP_ENTRIES", "100,000 files", lambda: s.imported("a.zip", crowd)
    yield "ZIP_DEPTH", "of 50", lambda: s.imported("a.zip", zipped(["a/" * 51 + "a.txt"], 1))
    yield "RECORD_LENGTH", "64,000,000", lambda: s.record(text="a" * limits.RECORD_LENGTH)
    yield "TEXT_LENGTH", "2,000,000", lambda: s.imported("a.txt", b"a" * (limits.TEXT_LENGTH + 1))
    deep = b"[" * 10**6
    yield "JSON_DEPTH", "50 levels", lambda: s.imported("a.jsonl", b'{"meta":' + deep)
    as_json = {"headers": {"Content-Type": "application/json"}, "content": deep}
    yield "JSON_DEPTH", "50 levels", lambda: s.call("PATCH", PROJECT, **as_json)
    spans = [{"start": n, "end": n + 1, "label": "A"} for n in range(limits.SPANS + 1)]
    yield "SPANS", "400,000", lambda: s.record(text="a" * len(spans), spans=spans)
    work = f"annotations/{s.api.post(f'{PROJECT}/next').json()['id']}"
    save = {"revision": 0, "spans": spans}
    yield "SPANS", "400,000", lambda: s.call("PUT", work, json=save)
    labelled = [span | {"label": f"L{n}"} for n, span in enumerate(spans[:2001])]
    yield "MOST_LABELS", "2,000", lambda: s.record(text="a" * 2001, spans=labelled)
    yield "LABEL_LENGTH", "100", lambda: s.record(spans=[spans[0] | {"label": "A" * 101}])
    yield "ID_LENGTH", "255", lambda: s.record(id="a" * 256)
    yield (
        "ANNOTATOR_LENGTH",
        "150",
        lambda: s.record(annotations=[{"annotator": "a" * 151, "spans": []}]),
    )
    yield "ANNOTATORS_WANTED", "1,000", lambda: s.record(wanted=1001)
    text = {"text": "a" * 200_001}
    yield "LONGEST", "200,000", lambda: s.call("PUT", f"{layer}/guidelines", json=text)
    yield "LONGEST_SAMPLE", "10000", lambda: s.call("POST", f"{PROJECT}/text/playground", json=text)
    change = partial(s.call, "POST", f"{PROJECT}/text/versions")
    yield "LONGEST_ABBREVIATION", "of 100", lambda: change(json={"abbreviations": ["a" * 101]})
    many = {"abbreviations": ["a"] * 50_000}
    yield "ABBREVIATION_CHARACTERS", "50,000", lambda: change(json=many)


def patterns(s: Server) -> Iterator[Trial]:
    def rules(pattern: str) -> str:
        line = json.dumps({"label": "A", "regex": pattern})
        return s.call("POST", f"{PROJECT}/taggers", json={"tagger": "rules", "patterns": line})

    yield "MOST_REPEATS", "10,000", lambda: rules("a{10001}")
    yield "PATTERN_BYTES", "20 MB", lambda: rules("a" * 20_000_000)
    rules("(a|aa)+$")
    slow = {"text": "a" * 100 + "b"}
    yield "SECONDS", "took too long", lambda: s.call("POST", f"{PROJECT}/tag", json=slow)
    long = {"text": "a" * 100_001}
    yield "LONGEST_TEXT", "100,000", lambda: s.call("POST", f"{PROJECT}/tag", json=long)


def counts(s: Server, receiver: str) -> Iterator[Trial]:
    """The rate comes last, as it shuts the token out."""
    hook = partial(s.call, "POST", f"{PROJECT}/webhooks", json={"url": receiver})
    for _ in range(20):
        hook()
    yield "MOST_WEBHOOKS", "at most 20", hook
    guess = partial(s.call, "PUT", "account/password", json={"current": "a", "new": "b"})
    for _ in range(10):
        guess()
    yield "MOST_GUESSES", "too many wrong passwords", guess
    yield "MOST_REQUESTS", "5,000 requests", s.hurried


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder, "home")) as real,
        serving(QuietHandler) as receiver,
    ):
        real.env["GOLDSPAN_WEBHOOK_URLS"] = receiver.url
        real.env |= {"GOLDSPAN_TAGGER": "hmm", "OPENBLAS_NUM_THREADS": "1"}
        real.run("user", "add", "root", "--admin")
        token = real.json("user", "token", "root")["token"]
        caps = {resource.RLIMIT_DATA: MEMORY, resource.RLIMIT_CPU: CPU_SECONDS}
        caps[resource.RLIMIT_NOFILE] = 1024  # as most systems have it
        before = {kind: resource.getrlimit(kind) for kind in caps}
        for kind, cap in caps.items():  # for the server to inherit
            resource.setrlimit(kind, (cap, before[kind][1]))
        server = Server(real.serve(), token)
        for kind in caps:
            resource.setrlimit(kind, before[kind])
        server.record(spans=[{"start": 0, "end": 1, "label": "A"}])
        server.record(text="a b", annotations=[])
        missed = 0
        for name, words, trial in chain(
            sizes(server), patterns(server), counts(server, receiver.url)
        ):
            start = time.monotonic()
            said = trial()
            sentence = next((part for part in re.split('["<>]', said) if words in part), "")
            missed += not sentence
            print(f"{name:30}{time.monotonic() - start:6.2f} s  {sentence or f'MISSED: {said}'}")
        return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
