"""Input past the limits, sent to a server capped in memory and time: python -m benchmarks.limits"""

import io
import json
import resource
import socket
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx

from tagging import limits
from tests.installation import Installation, wait_for

MEMORY, CPU_SECONDS = 10**9, 60  # for each process
PROJECT = "projects/limits"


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


def zipped(names: list[str], megabytes: int = 0) -> bytes:
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as pack:
        for name in names:
            with pack.open(name, "w", force_zip64=True) as file:
                for _ in range(megabytes):
                    file.write(b"a" * 10**6)
    return made.getvalue()


def trials(s: Server) -> Iterator[tuple[str, str, Callable[[], str]]]:
    """What is tried, words that its refusal must hold, and the trial. Making input is not timed."""
    form, layer = "multipart/form-data; boundary=x", f"{PROJECT}/layers/entities"
    yield "upload", "2,000 MB", lambda: s.announced(form, limits.UPLOAD_BYTES + 1)
    yield "body", "32 MB", lambda: s.announced("application/json", 10**9)
    files = [("file", (f"{n}.txt", b"a" * 1000)) for n in range(10_001)]
    yield "files", "10,000 files", lambda: s.call("POST", f"{PROJECT}/uploads", files=files)
    fields = {str(n): "a" for n in range(10_001)}
    yield "fields", "10,000 fields", lambda: s.call("POST", f"{PROJECT}/imports", data=fields)
    bomb = zipped(["a.txt"], limits.UNZIPPED_BYTES // 10**6 + 1)
    yield "unzipped size", "2,000 MB", lambda: s.imported("a.zip", bomb)
    crowd = zipped([f"{n}.txt" for n in range(limits.ZIP_ENTRIES + 1)])
    yield "files in a zip", "100,000 files", lambda: s.imported("a.zip", crowd)
    yield "depth of a zip", "of 50", lambda: s.imported("a.zip", zipped(["a/" * 51 + "a.txt"], 1))
    yield "record", "64,000,000", lambda: s.record(text="a" * limits.RECORD_LENGTH)
    yield "document", "2,000,000", lambda: s.imported("a.txt", b"a" * (limits.TEXT_LENGTH + 1))
    deep = b"[" * 10**6
    yield "nesting, file", "50 levels", lambda: s.imported("a.jsonl", b'{"meta":' + deep)
    as_json = {"headers": {"Content-Type": "application/json"}, "content": deep}
    yield "nesting, call", "50 levels", lambda: s.call("PATCH", PROJECT, **as_json)
    spans = [{"start": n, "end": n + 1, "label": "A"} for n in range(limits.SPANS + 1)]
    yield "spans, file", "400,000", lambda: s.record(text="a" * len(spans), spans=spans)
    work = f"annotations/{s.api.post(f'{PROJECT}/next').json()['id']}"
    save = {"revision": 0, "spans": spans}
    yield "spans, call", "400,000", lambda: s.call("PUT", work, json=save)
    labelled = [span | {"label": f"L{n}"} for n, span in enumerate(spans[:2001])]
    yield "labels", "2,000", lambda: s.record(text="a" * 2001, spans=labelled)
    yield "label", "100", lambda: s.record(spans=[spans[0] | {"label": "A" * 101}])
    yield "id", "255", lambda: s.record(id="a" * 256)
    yield "name", "150", lambda: s.record(annotations=[{"annotator": "a" * 151, "spans": []}])
    yield "annotators", "1,000", lambda: s.record(wanted=1001)
    text = {"text": "a" * 200_001}
    yield "guidelines", "200,000", lambda: s.call("PUT", f"{layer}/guidelines", json=text)

    def rules(pattern: str) -> str:
        line = json.dumps({"label": "A", "regex": pattern})
        return s.call("POST", f"{PROJECT}/taggers", json={"tagger": "rules", "patterns": line})

    yield "repeats", "10,000", lambda: rules("a{10001}")
    rules("(a|aa)+$")
    slow = {"text": "a" * 100 + "b"}
    yield "pattern", "took too long", lambda: s.call("POST", f"{PROJECT}/tag", json=slow)
    yield "text to tag", "100,000", lambda: s.call("POST", f"{PROJECT}/tag", json=text)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as real:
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
        for name, words, trial in trials(server):
            start = time.monotonic()
            said = trial()
            sentence = next((part for part in said.split('"') if words in part), "")
            missed += not sentence
            print(f"{name:15}{time.monotonic() - start:6.2f} s  {sentence or f'MISSED: {said}'}")
        return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
