"""What workers do between jobs keeps out of people's way."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.background import routines, sweep
from annotation.domain.quality import suspicions
from annotation.models import Action, Document, Job, statistics
from tests.building import add, make_layer, run_jobs

pytestmark = pytest.mark.django_db


def let_pass(time):
    Action.objects.update(time=F("time") - time)
    Job.objects.update(started=F("started") - time, finished=F("finished") - time)


def measured_documents():
    sql = {
        "postgresql": "SELECT reltuples FROM pg_class WHERE relname = %s",
        "sqlite": "SELECT max(CAST(stat AS integer)) FROM sqlite_stat1 WHERE tbl = %s",
    }
    with connection.cursor() as cursor:
        cursor.execute(sql[connection.vendor], [Document._meta.db_table])
        return cursor.fetchone()[0]


def test_a_table_is_measured_once_it_has_grown_and_then_left_alone():
    if connection.vendor == "postgresql":
        # Earlier tests leave their pages and statistics behind. The lock also keeps autovacuum out.
        connection.cursor().execute(f"TRUNCATE {Document._meta.db_table} CASCADE")
    layer = make_layer()
    Document.objects.bulk_create(
        Document(project=layer.project, external_id=str(number), text="word " * 300)
        for number in range(3000)
    )
    statistics.refresh()
    assert measured_documents() == 3000
    add(layer, "one more")
    statistics.refresh()
    assert measured_documents() == 3000


@pytest.mark.parametrize("wait", [routines.LULL, routines.LONGEST_WAIT])
def test_a_slow_routine_waits_for_a_lull_on_a_large_layer_but_not_for_ever(
    layer, monkeypatch, wait
):
    monkeypatch.setattr(routines, "LARGE", 1)
    add(layer, {"text": "one", "spans": []}, {"text": "two", "spans": []})
    sweep.sweep(thorough=False)
    assert suspicions.ROUTINE.latest(layer) is None
    let_pass(wait)
    if wait == routines.LONGEST_WAIT:
        log("annotation:submitted", by=None, layer=layer)
    sweep.sweep(thorough=False)
    assert suspicions.ROUTINE.latest(layer).active


def test_a_layer_at_rest_costs_the_quick_sweep_nothing(layer):
    add(layer, "one")
    run_jobs(routines=True)
    let_pass(timedelta(hours=1))
    with CaptureQueriesContext(connection) as queries:
        sweep.sweep(thorough=False)
    assert not [each for each in queries if 'FROM "annotation_task"' in each["sql"]]
    add(layer, "two")
    sweep.sweep(thorough=False)
    assert layer.jobs.filter(routine=True, state="queued").exists()


def test_a_slow_routine_does_not_start_on_a_layer_that_an_import_is_still_filling(layer):
    add(layer, {"text": "one", "spans": []})
    Job.objects.update(state="running", heartbeat=timezone.now())
    sweep.sweep(thorough=False)
    assert suspicions.ROUTINE.latest(layer) is None
    Job.objects.filter(routine=False).update(state="done")
    sweep.sweep(thorough=False)
    assert suspicions.ROUTINE.latest(layer).active
