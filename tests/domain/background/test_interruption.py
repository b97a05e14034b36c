"""Each kind of job, and the call that starts it, is cut off after each commit, as by a kill."""

import io
import json
import pkgutil
import shutil
import sqlite3
from collections import Counter
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import count
from string import Template

import pytest
from django.db import connection

from annotation import domain
from annotation.domain.adjudicating import proposals
from annotation.domain.background import jobs
from annotation.domain.backups import tables
from annotation.domain.identity import people
from annotation.domain.importing import uploads
from annotation.models import Action, Batch, Decision, Job, Label, Layer, Task
from annotation.site.discovery import declared
from tests.building import add, api_for, make_layer, records_of, run_jobs
from tests.datasets import note
from tests.disputes import add_alike
from tests.history import lived_in

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="it copies SQLite's file"),
]

# In an order in which each finds something to do. $job and $made are of the one before.
CALLS = """
POST $notes/imports {"upload": "$upload"}
POST imports/$job/undo
POST $notes/exports/check
POST $notes/exports {"format": "brat"}
POST $notes/releases {"name": "v1"}
POST $notes/taggers {"tagger": "frequent"}
POST $notes/pretag
POST $notes/evaluations {"split": "all"}
POST $notes/splits {"seed": 1}
POST $notes/text/vocabulary
POST projects/tags/text/versions {"tokenizer": "characters"}
POST projects/tags/text/look-again
POST $notes/proposals {"above": 0.5, "count": 10}
DELETE steps/$made
POST $notes/bulk-changes?preview=true {"do": "relabel", "label": "LOC", "to": "ORG"}
POST $notes/bulk-changes {"do": "trim", "to": "the"}
PATCH $layer {"edge_punctuation": false}
POST $layer/batches {"batch": {"name": "Second"}, "take": 100}
PATCH batches/$batch {"annotators": 3}
DELETE batches/$batch
POST labels/$ORG/merge {"into": $PER}
POST $layer/labels {"labels": [{"name": "NEW"}]}
POST labels/$NEW/recheck
POST $notes/layers {"name": "second"}
POST $notes/layers/second/pilots {"people": ["root", "other"], "size": 100, "then_doubled": 1}
POST tasks/$secret/erase {"confirm": "secret"}
POST $notes/delete {"confirm": "notes"}
"""
NOT_CALLED = {"count_readings", "pretag_part"}  # one only reads, and the other is part of `pretag`
# Their results count the documents that the last run found left to do.
COUNTING = {"pretag", "look_again", "undo_in_background", "settle_merged", "send_silent"}
COUNTING |= {"fill_batch", "empty_batch", "make_tasks"}
SIZES = ["importing.run.BATCH_RECORDS", "importing.undoing.CHUNK", "operating.erasing.CHUNK"]
SIZES += ["adjudicating.steps.TASKS_PER_WRITE", "adjudicating.steps.LARGE"]


class Killed(BaseException):
    pass


def dying_after(commits):
    """While this lasts, no statement gets through once so many changes have been committed."""
    database, seen = connection.connection, set()

    def execute(run, *statement):
        if not database.in_transaction:
            seen.add(database.total_changes)
        if len(seen) > commits:
            raise Killed
        return run(*statement)

    return connection.execute_wrapper(execute)


def keep(home, folder):
    """Gives a function that puts the database and the home back as they are now."""
    copy = sqlite3.connect(":memory:")
    connection.connection.backup(copy)
    shutil.copytree(home, folder)

    def put_back():
        copy.backup(connection.connection)
        shutil.rmtree(home)
        shutil.copytree(folder, home)

    return put_back


def cuts(action, put_back):
    """Yields after each way of cutting the action off. In the end it has run whole."""
    for commits in count(1):
        put_back()
        with suppress(Killed), dying_after(commits):
            action()
            return
        yield commits


def outcome(home):
    """What there is once the workers have done what they can."""
    Job.objects.filter(state="running").update(state="queued")
    run_jobs()
    ended = Job.objects.order_by("id")
    records = [each for layer in Layer.objects.order_by("id") for each in records_of(layer)]
    files = (path.relative_to(home).parts[0] for path in home.rglob("*") if path.is_file())
    return {
        "endings": {(job.state, job.error) for job in ended},
        "results": [short(job.kind) in COUNTING or timeless(job.result) for job in ended],
        "rows": {t: t.objects.count() for t in tables.every_table().values() if t is not Action},
        "steps": len(set(Decision.objects.values_list("action"))),
        "records": [(each.id, each.split, each.tokens, each.spans) for each in records],
        "tasks": list(Task.objects.order_by("id").values_list("state", "wanted", "batch")),
        "files": Counter(name for name in files if name != "uploads"),  # those go within a day
    }


def timeless(result):
    def without_clock(part):
        return {key: value for key, value in part.items() if key not in ("created", "seconds")}

    return json.loads(json.dumps(result), object_hook=without_clock)


def short(kind):
    return kind.rpartition(".")[2]


def every_kind_but_routines():
    modules = pkgutil.walk_packages(domain.__path__, f"{domain.__name__}.")
    things = (each for module in modules for each in vars(import_module(module.name)).values())
    routines = [each.kind for each in declared(domain.__name__, "ROUTINES")]
    return {short(it.name) for it in things if isinstance(it, jobs.Kind) and it not in routines}


@pytest.fixture
def names(db):
    """Sets the scene, and gives the names that the calls use."""
    layer = lived_in()
    add_alike(layer, 10)
    add(layer, *(note(f"the the Hague {n}", (0, 13, "LOC")) for n in range(4)))
    tagged = make_layer("tags", "pos", ["X"], kind="tokens")
    add(tagged, *(note(text, (0, len(text), "X")) for text in ("a", "bc")))
    root = people.add_user(name="root", admin=True)
    people.add_user(name="other", admin=True)
    proposals.refresh(Layer.objects.get(id=layer.id))
    ends = [4, 99, 3, 3, 3, 3, 3]  # the first is trimmed, and the second rejected
    lines = [json.dumps(note(f"new {n}", (0, end, "PER"))) for n, end in enumerate(ends)]
    return {
        "notes": "projects/notes",
        "layer": "projects/notes/layers/entities",
        "upload": uploads.keep([("new.jsonl", io.BytesIO("\n".join(lines).encode()))], by=root),
        "secret": layer.tasks.get(document__external_id="secret").id,
    }


def test_a_job_ends_the_same_wherever_it_is_cut_off(names, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "FEW", 0)
    monkeypatch.setattr(jobs, "run_here", jobs.start)
    monkeypatch.setattr(jobs._Pulse, "start", lambda self: None)  # it would write at any moment
    for name in SIZES:
        monkeypatch.setattr(f"annotation.domain.{name}", 3)
    api, home, met = api_for(people.find("root")), settings.HOME, set()
    for number, line in enumerate(CALLS.strip().splitlines()):
        names |= dict(Label.objects.values_list("name", "id"), batch=Batch.objects.latest("id").id)
        method, path, body = [*Template(line).substitute(names).split(" ", 2), "{}"][:3]
        call = partial(api.generic, method, f"/api/v1/{path}", body, "application/json")
        before, uncalled = outcome(home), keep(home, tmp_path / f"uncalled-{number}")
        assert call().status_code < 300, line
        job, called = Job.objects.filter(state="queued").first(), keep(home, tmp_path / str(number))
        whole = outcome(home)
        assert whole["endings"] == {("done", "")}, line
        for commits in cuts(call, uncalled):
            assert outcome(home) in (before, whole), (line, commits)
        if job:
            for commits in cuts(partial(jobs.run, job.id), called):
                assert outcome(home) == whole, (line, commits)
                met.add(short(job.kind))
            job.refresh_from_db()
            names |= {"job": job.id, "made": job.result.get("id")}
    assert met == every_kind_but_routines() - NOT_CALLED
