import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain.exporting import exports, leaks, splits
from annotation.domain.exporting.selection import ExportOptions
from annotation.models import Document
from tagging.records import Record
from tests.building import add, run_jobs
from tests.datasets import export, finished, native, note, split


def claim(number, day, name=None, **more):
    name = name or f"c{number}-{day}"
    return note(name, id=name, group=f"c{number}", time=f"2026-06-{day:02}", **more)


def split_of(name):
    return Document.objects.get(external_id=name).split


@pytest.fixture
def claims(layer):
    """Ten claims of two notes, begun on the 10th to the 19th: c9 is test and c8 is dev."""
    add(layer, *(claim(n, day) for n in range(10) for day in (10 + n, 28)))
    assert split(layer.project)["splits"] == {"train": 16, "dev": 2, "test": 2}
    return layer


def test_a_late_note_follows_its_claim_and_a_newer_claim_is_held(claims):
    late = [claim(0, 30), claim(9, 1), claim(10, 25), claim(11, 2), {"id": "undated", "text": "x"}]
    assert add(claims, *late)["held"] == 2
    assert [split_of(each["id"]) for each in late] == ["train", "test", "held", "train", "held"]
    add(claims, claim(10, 3))
    assert split_of("c10-3") == "held"
    assert split_of("c9-28") == "test"


def test_a_long_import_forgets_groups_and_still_follows_them(claims, monkeypatch):
    monkeypatch.setattr(splits, "MOST_REMEMBERED", 1)
    placer = splits.Placer()

    def placed(group, day):
        late = Record(text="x", group=group, time=f"2026-06-{day:02}")
        return placer.place(claims.project, [late])[0].split

    assert [placed("c9", 1), placed("c0", 30), placed("c9", 2)] == ["test", "train", "test"]
    assert [placed("unstored", 1), placed("unstored", 30)] == ["train", "held"]


def test_a_small_import_reads_only_its_own_groups(claims):
    with CaptureQueriesContext(connection) as queries:
        add(claims, claim(10, 25))
    reads = [q["sql"] for q in queries if 'FROM "annotation_document"' in str(q["sql"])]
    assert reads
    assert all('"external_id" IN' in sql or '"group" IN' in sql for sql in reads)


def test_held_documents_are_in_no_splits_export_until_the_next_split(claims):
    add(claims, claim(10, 25))
    assert not any("c10" in export(claims, split=name)[0] for name in ("train", "dev", "test"))
    job = finished(exports.new_job(layer=claims, options=ExportOptions("huggingface")))
    with zipfile.ZipFile(exports.file_of(job)) as folder:
        assert not any(b"c10-" in folder.read(name) for name in folder.namelist())
    assert (job.result["held"], native(claims)[-1]["split"]) == (1, "held")
    split(claims.project)
    assert (split_of("c10-25"), splits.counts(claims.project)["held"]) == ("test", 0)


def test_splits_from_files_are_guarded_too_but_nothing_is_put_in_train_unasked(layer):
    add(layer, claim(0, 1, split="train"), claim(1, 10, split="test"), claim(1, 12))
    add(layer, claim(2, 20), claim(3, 5))
    assert [split_of(name) for name in ("c1-12", "c2-20", "c3-5")] == ["test", "held", ""]
    add(layer, claim(4, 3, split="test"))
    add(layer, claim(5, 5))
    assert split_of("c5-5") == "held"


def test_a_successor_stays_with_its_predecessor_however_the_project_is_split(layer):
    add(layer, *({"id": n, "text": f"first {n}"} for n in range(20)))
    add(layer, *({"id": n, "text": f"second {n}"} for n in range(20)), successors=True)
    split(layer.project, test=0.3, dev=0.3)
    pairs = Document.objects.exclude(predecessor=None).values_list("split", "predecessor__split")
    assert set(pairs) == {(name, name) for name in ("train", "dev", "test")}


def test_the_report_finds_leaks_and_an_export_can_leave_them_out(layer):
    long = "the insured reported water damage in the kitchen after the storm of last week"
    add(
        layer,
        note("Same note", id="copy", split="train"),
        note(long + " again", id="near", split="train"),
        note("kin", id="kin", split="train", group="g"),
        note("Oslo", (0, 4, "LOC"), id="clean", split="train"),
        note("same  note", split="test", group="g"),
        note(long, split="test"),
        note("Oslo, Riga", (0, 4, "LOC"), (6, 10, "LOC"), split="test"),
    )
    run_jobs(routines=True)
    latest, _ = leaks.reports(layer)
    found = [latest.result[kind]["count"] for kind in ("duplicates", "near_duplicates", "groups")]
    assert (found, latest.result["entities"]["share"]) == ([1, 1, 1], 0.5)
    text, report = export(layer, split="train", leave_out_leaks=True)
    assert (text, report["leaks"]) == ("Oslo\tB-LOC\n\n", 3)
    assert export(layer, split="test", leave_out_leaks=True)[1]["documents"] == 3
    assert not leaks.is_stale(layer, latest)
    add(layer, "more")
    assert leaks.is_stale(layer, latest)


def test_a_late_note_follows_its_claim_whatever_split_its_file_names(claims):
    report = add(claims, claim(9, 29, "late"), claim(0, 29, "same"), split="train")
    assert (split_of("late"), split_of("same")) == ("test", "train")
    assert [(each["line"], each["reason"]) for each in report["adjusted"]] == [
        (1, "“late” follows its group to test, not train.")
    ]
