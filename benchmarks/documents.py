"""Time the Documents and Overview screens and their API, inside one process.

    python -m benchmarks.documents [DOCUMENTS]

It fills the database of GOLDSPAN_HOME or GOLDSPAN_DATABASE_URL, so give it one of its own. Ten
thousand invented documents of 60 words and 5 spans are imported, and SQL copies them to the size.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

from annotation.commands._running import open_database

IMPORTED = 10_000
PROJECT = "benchmark-documents"
NAMES = {"PER": "Okafor", "LOC": "Zürich", "ORG": "Globex", "DATE": "Monday"}
RARE = "zeppelin"  # in every 100th document
RUNS = 15
CALLS = [
    "progress",
    "documents",
    f"documents?q={RARE}",
    "documents?q=ZÜRICH",
    "documents?q=nowhere",
    "documents?label=LOC&span=nowhere",
    "documents?meta=via%3Dfax",
    f"concordance?q={RARE}",
]
PAGES = [
    "overview/",
    "documents/",
    "documents/?after={deep}",
    "documents/?state=disputed",
    "documents/?q=nowhere",
    "documents/?q=Москва",
    "documents/?label=PER",
    "documents/?label=LOC&span=nowhere",
    "documents/?annotator=nobody",
    "documents/concordance/?q=Okafor",
    "documents/concordance/?q=Okafor&after={deep}",
]


def invent(number: int, random: Random, vocabulary: list[str]) -> dict[str, Any]:
    words = random.choices(vocabulary, k=60)
    if number % 100 == 0:
        words[3] = RARE
    spans = []
    for place in range(10, 60, 10):
        label, words[place] = random.choice(list(NAMES.items()))
        start = len(" ".join(words[:place])) + 1
        spans.append({"start": start, "end": start + len(words[place]), "label": label})
    return {"id": str(number), "text": " ".join(words), "spans": spans, "meta": {"via": "phone"}}


def fill(size: int) -> None:
    from django.db import connection

    from annotation.domain.background import jobs
    from annotation.domain.importing import imports
    from annotation.domain.importing.request import ImportOptions
    from annotation.models import Document, GoldSpan, Task

    random = Random(1)
    letters = "etaoinshrdlucmwfgyp"
    vocabulary = ["".join(random.choices(letters, k=random.randint(2, 9))) for _ in range(2000)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "documents.jsonl")
        path.write_text(
            "\n".join(json.dumps(invent(n, random, vocabulary)) for n in range(IMPORTED))
        )
        jobs.run_here(imports.new_job(project=PROJECT, paths=[path], options=ImportOptions()))
    for shift in range(IMPORTED, size, IMPORTED):
        for model, changed, by in (
            (Document, {"id": f"id + {shift}", "external_id": f"external_id || '-{shift}'"}, "id"),
            (Task, {"id": f"id + {shift}", "document_id": f"document_id + {shift}"}, "id"),
            (GoldSpan, {"id": f"id + {5 * shift}", "task_id": f"task_id + {shift}"}, "task_id"),
        ):
            columns = [str(field.column) for field in model._meta.concrete_fields]
            names = ", ".join(f'"{column}"' for column in columns)
            values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
            table = model._meta.db_table
            with connection.cursor() as cursor:
                cursor.execute(
                    f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} "
                    f"WHERE {by} <= {IMPORTED} ORDER BY id"
                )
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would within a minute


def main(size: int) -> None:
    open_database()
    from django.test import Client

    from annotation.domain.background import jobs
    from annotation.domain.identity import people
    from annotation.domain.quality import progress
    from annotation.domain.setup import layers, projects
    from annotation.models import User

    if not projects.named(PROJECT):
        fill(size)
        job = progress.count_activity.new(layer=layers.find(projects.find(PROJECT), None))
        job.routine = True
        jobs.run_here(job)
    size = projects.find(PROJECT).documents.count()
    user = User.objects.filter(is_admin=True).first() or people.add_user(name="root", admin=True)
    api = Client(
        headers={"Host": "localhost", "Authorization": f"Token {people.new_token(user=user)}"}
    )
    browser = Client(headers={"Host": "localhost"})
    browser.force_login(user)
    print(f"{size:,} documents: median and slowest of {RUNS}, in ms")
    for client, base, paths in (
        (api, f"/api/v1/projects/{PROJECT}/", CALLS),
        (browser, f"/p/{PROJECT}/entities/", PAGES),
    ):
        for path in paths:
            times = []
            for _ in range(RUNS + 1):
                began = time.perf_counter()
                assert client.get(base + path.format(deep=size * 9 // 10)).status_code == 200
                times.append(1000 * (time.perf_counter() - began))
            print(f"{statistics.median(times[1:]):7.1f} {max(times[1:]):7.1f}  {path}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else IMPORTED)
