"""One person is stopped at the worst moment, and another does something meanwhile."""

from itertools import count

import pytest
from django.db import connection

from annotation.domain.adjudicating import decisions, gold, reviews
from annotation.domain.annotating import queue
from annotation.domain.background import jobs
from annotation.domain.browsing import bulk_changes
from annotation.domain.exporting import exports, releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.operating import erasing, purging
from annotation.domain.setup import labels, layer_rules, merging
from annotation.domain.setup.label_fields import LabelFields
from annotation.domain.text import retokenizing, token_edits
from annotation.models import Annotation, Document, Layer, Task
from tagging.spans import Span
from tests.building import add, api_for, make_layer, member, records_of
from tests.datasets import note
from tests.disputes import ADA, BO, Judge, add_alike, gold_of, marked, span
from tests.racing import race
from tests.recomputation import check

pytestmark = pytest.mark.django_db(transaction=True)

needs_two_writers = pytest.mark.skipif(
    connection.vendor == "sqlite", reason="SQLite has one writer at a time"
)
SAVING = 'UPDATE "annotation_annotation"'
LOGGING = "INSERT INTO annotation_action"


def at(words):
    return lambda sql: words in sql


def writing(sql):
    """The last moment at which both databases let another writer go first."""
    return sql.startswith(("BEGIN", SAVING)) or "FOR NO KEY UPDATE" in sql


def afresh(layer):
    return Layer.objects.get(id=layer.id)


def saving(layer, user, *spans):
    """A call that submits the person's next task, or else revises their only work."""
    mine = queue.next_annotation(layer=layer, user=user) or user.annotations.get()
    client, body = api_for(user), {"revision": mine.revision, "spans": spans, "submit": True}
    return lambda: client.put(f"/api/v1/annotations/{mine.id}", body).status_code


def merge(layer, name="PER", into="LOC"):
    layer = afresh(layer)
    job = merging.merge(label=layer.label_named(name), into=layer.label_named(into))
    assert job.state == "done", job.error


def rename(layer, name="PERSON"):
    labels.change(label=afresh(layer).label_named("PER"), fields=LabelFields(name=name))


@pytest.fixture
def erase(layer, monkeypatch):
    monkeypatch.setattr(purging, "clear_home", lambda job: [])  # it waits for every transaction

    def erase_first():
        document = Document.objects.earliest("id")
        job = erasing.erasure(document=document, confirm=document.external_id, by=None)
        return jobs.run_here(job).state

    return erase_first


@pytest.mark.parametrize("moment", [writing, at("UPDATE annotation_task")], ids=["early", "late"])
def test_work_that_is_submitted_during_a_merge_gets_the_merged_label(layer, moment):
    add(layer, marked(a=[span(0, 3, "LOC")]))
    submit = saving(layer, member(layer, "b"), ADA)
    assert race(submit, lambda: merge(layer), before=moment) == (200, None)
    assert gold_of(layer) == [[("Ada", "LOC", "agreed")]]
    check(layer)


def test_work_that_is_imported_during_a_merge_gets_the_merged_label(layer):
    def bring():
        add(layer, marked(a=[ADA], b=[span(0, 3, "LOC")]))

    assert race(bring, lambda: merge(layer), before=at("INSERT INTO annotation_task"))
    assert gold_of(layer) == [[("Ada", "LOC", "agreed")]]


@pytest.mark.parametrize("change", ["merge", "rules"])
def test_spans_that_a_change_has_just_ruled_out_are_refused(change):
    layer = make_layer(overlap=True, annotators=1)
    add(layer, "Ada met Bo")
    submit = saving(layer, member(layer, "a"), ADA, span(0, 3, "LOC"))

    def meanwhile():
        if change == "merge":
            return merge(layer)
        layer_rules.change(layer=afresh(layer), fields=layer_rules.LayerFields(overlap=False))
        return None

    assert race(submit, meanwhile, before=writing) == (400, None)
    assert gold_of(layer) == [[]]


def test_a_files_decisions_follow_a_label_that_was_renamed_since_its_export(layer):
    rename(layer)
    against = {"start": 8, "end": 10, "spans": [], "weighed": [BO]}
    add(layer, marked(a=[ADA, BO], b=[ADA]) | {"decisions": [against]})
    assert Task.objects.get().state == "done"


def test_a_decision_keeps_a_label_that_is_newer_than_its_request(layer):
    add_alike(layer, 1)
    judge, task = Judge(layer), Task.objects.get()
    assert "NEW" not in task.layer.label_set.by_name
    labels.add_labels(layer=layer, names=["NEW"])
    saving(layer, member(layer, "b"), span(0, 3, "NEW"))()
    decisions.edit(task=task, removed=[], added=[Span(4, 7, "ORG")], by=judge.user)
    readings = [each["spans"] for each in judge.conflicts()[0]["candidates"]]
    assert readings == [[ADA], [span(0, 3, "NEW")]]


def test_a_bulk_change_goes_on_when_labels_change_and_displaces_no_new_gold(layer):
    add(layer, *(note("Ada met Bo", id=f"n{n}") for n in range(2)))
    judge = Judge(layer)
    change = bulk_changes.BulkChange(do="mark", q="Bo", to="PER", concordance=True)
    job, logged = bulk_changes.new_job(layer=afresh(layer), change=change, preview=False), []

    def after_planning(sql):
        logged.append("annotation_goldspan" in sql)
        return any(logged) and writing(sql)

    def meanwhile():
        rename(layer)
        labels.add_labels(layer=afresh(layer), names=["NEW"])
        judge.edit(layer.tasks.earliest("id"), added=[span(4, 10, "NEW")])

    assert race(lambda: jobs.run_here(job), meanwhile, before=after_planning)
    assert (job.error, job.result["changes"], job.result["left_out"]) == ("", 1, 1)
    assert gold_of(afresh(layer)) == [[("met Bo", "NEW", "decided")], [("Bo", "PERSON", "bulk")]]


@pytest.mark.parametrize("kind", ["export", "release"])
def test_a_file_has_one_name_for_a_label_that_is_renamed_while_it_is_written(
    layer, kind, monkeypatch
):
    monkeypatch.setattr("annotation.domain.walking.CHUNK_CHARACTERS", 1)
    add(layer, note("Ada", (0, 3, "PER")), note("Bo", (0, 2, "PER")))
    asked = {"layer": afresh(layer), "options": ExportOptions("conll")}
    job = exports.new_job(**asked) if kind == "export" else releases.new_job(name="v1", **asked)
    jobs.run_here(job, lambda share: rename(layer))
    assert job.state == "done", job.error
    if kind == "export":
        assert exports.file_of(job).read_text().split() == ["Ada", "B-PERSON", "Bo", "B-PERSON"]
    else:
        released = releases.records_of(layer.releases.get())
        assert [record.spans[0].label for record in released] == ["PERSON", "PERSON"]


def test_an_export_gives_up_on_a_layer_that_keeps_changing(layer):
    add(layer, note("Ada", (0, 3, "PER")))
    job, numbers = exports.new_job(layer=afresh(layer), options=ExportOptions("conll")), count()
    jobs.run_here(job, lambda share: rename(layer, f"PER{next(numbers)}"))
    assert "kept changing" in job.error
    assert list(exports.root().rglob("*.conll")) == []


def test_tags_stay_on_tokens_that_are_corrected_while_a_new_version_is_tried():
    layer = make_layer(kind="tokens")
    add(layer, note("Go on", (0, 2, "PER"), (3, 5, "LOC")))
    change = retokenizing.TextChange(tokenizer="whitespace")

    def correct(share):
        edit = token_edits.TokenEdit("split-token", 1)
        token_edits.correct(document=Document.objects.get(), edit=edit)

    jobs.run_here(retokenizing.new_job(project=afresh(layer).project, change=change), correct)
    assert records_of(afresh(layer))[0].words() == ["G", "o", "on"]


@needs_two_writers
def test_a_revision_that_crosses_an_approval_is_read_again(layer):
    add(layer, marked(a=[ADA], b=[ADA]))
    Task.objects.update(review=True)
    gold.refresh(layer, [Task.objects.get().id])
    judge, user = Judge(layer), member(layer, "b")
    saving(layer, member(layer, "a"), ADA, BO)()
    judge.decide(judge.conflicts()[0], BO)
    revise = saving(layer, user, ADA, BO)

    def approve():
        reviews.approve(task=Task.objects.get(), by=judge.user)

    assert race(revise, approve, before=at("FOR NO KEY UPDATE")) == (200, None)
    assert list(Task.objects.values_list("state", "flagged")) == [("review", True)]


@needs_two_writers
def test_an_import_never_deletes_a_save_that_was_acknowledged(layer):
    add(layer, {"id": "n", "text": "Ada met Bo"})
    submit = saving(layer, member(layer, "b"), ADA)

    def bring():
        add(layer, marked(id="n", b=[BO]))

    _, status = race(bring, submit, before=at("DELETE FROM annotation_annotation"))
    assert (status, Annotation.objects.get().imported) == (404, True)


@pytest.mark.parametrize(
    ("moment", "status"), [(writing, 404), pytest.param(at(LOGGING), 200, marks=needs_two_writers)]
)
def test_a_save_and_an_erasure_go_one_after_the_other(layer, erase, moment, status):
    add(layer, "Ada met Bo")
    assert race(saving(layer, member(layer, "a"), ADA), erase, before=moment) == (status, "done")
    assert not Annotation.objects.exists()


def test_a_decision_on_a_document_that_has_just_been_erased_finds_nothing(layer, erase):
    add_alike(layer, 1)
    judge = Judge(layer)
    [conflict] = judge.conflicts()
    assert race(lambda: judge.decide(conflict, BO, status=404), erase, before=writing)


@pytest.mark.parametrize("moment", ['FROM "annotation_task"', "annotation_segmentation"])
def test_a_hand_is_dealt_while_one_of_its_documents_is_erased(layer, erase, moment):
    add_alike(layer, 2)
    hand, state = race(Judge(layer).deal, erase, before=at(moment))
    assert (hand["cards"][-1]["document"], state) == ("n1", "done")


def test_a_hand_counts_a_conflict_that_is_settled_meanwhile_once(layer):
    add_alike(layer, 2)
    one, other = Judge(layer), Judge(layer, "other")
    conflict = other.conflicts()[0]
    hand, _ = race(
        lambda: one.deal(size=0),
        lambda: other.decide(conflict, BO),
        before=at('NOT "annotation_conflict"."open"'),
    )
    assert hand["open"] + hand["settled"] == 2
