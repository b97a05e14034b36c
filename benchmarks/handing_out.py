"""How long the queue takes in a large layer: python -m benchmarks.handing_out [TASKS]

It fills the database that the GOLDSPAN_ variables name, so point them at an empty one.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.site.settings")
django.setup()

from django.core.cache import cache  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402
from django.utils import timezone  # noqa: E402

from annotation.domain.annotating import annotations, queue, tasks  # noqa: E402
from annotation.domain.identity import people  # noqa: E402
from annotation.domain.setup import projects, starting  # noqa: E402
from annotation.models import Annotation, Document, Layer, Task, User, bulk  # noqa: E402

AHEAD = 20  # one person has annotated a twentieth of the layer before their partner begins


def build(size: int, ahead: User) -> Layer:
    plan = starting.LayerPlan(preset="conll", annotators=2)
    layer = starting.start_project(name="queue", plan=plan, by=ahead)
    batch = layer.batches.get()
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    for start in range(0, size, 10_000):
        numbers = range(start, min(start + 10_000, size))
        with transaction.atomic():
            new = [
                {"project_id": layer.project_id, "external_id": str(n), "text": f"Note {n}."}
                for n in numbers
            ]
            rows = [tasks.task_row(batch, pk) for pk in bulk.insert_with_ids(Document, new)]
            done = bulk.insert_with_ids(Task, rows)[: max(0, size // AHEAD - start)]
            work = {"annotator_id": ahead.id, "state": "submitted", "version": layer.version}
            bulk.insert(Annotation, [{"task_id": pk, "submitted_at": now, **work} for pk in done])
            bulk.update(Task, {pk: {"places": 1, "submitted": 1} for pk in done})
    if connection.vendor == "postgresql":  # as its autovacuum would
        connection.cursor().execute("VACUUM ANALYZE")
    return layer


def report(title: str, step: Callable[[], object], after: Callable[[], object]) -> None:
    times = []
    for _ in range(15):
        began = time.perf_counter()
        step()
        times.append(1000 * (time.perf_counter() - began))
        after()
    print(f"{title:48} median {statistics.median(times):7.1f} ms, worst {max(times):7.1f} ms")


def measure(layer: Layer, user: User) -> None:
    def take() -> Annotation:
        return queue.next_annotation(layer=layer, user=user)

    def submit() -> None:
        annotations.save(annotation=take(), revision=0, spans=[], submit=True)

    report(f"{user}: next", take, submit)
    report(f"{user}: count, afresh", lambda: queue.waiting_for(layer, user), cache.clear)
    report(f"{user}: count, kept", lambda: queue.waiting_for(layer, user), lambda: None)


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    call_command("migrate", verbosity=0)
    ahead, behind = (people.add_user(name=name, admin=True) for name in ("ahead", "behind"))
    project = projects.named("queue")
    layer = project.layers.get() if project else build(size, ahead)
    print(f"{layer.tasks.count():,} tasks on {connection.vendor}")
    for user in (ahead, behind):
        measure(layer, user)
    client = Client(HTTP_HOST="localhost")
    client.force_login(ahead)
    tabs = ["", "guidelines/", "layer/", "people/", "workflow/"]
    for path in ["/", *(f"/p/queue/entities/settings/{tab}" for tab in tabs)]:
        assert client.get(path).status_code == 200
        report(path, lambda path=path: client.get(path), lambda: None)


if __name__ == "__main__":
    main()
