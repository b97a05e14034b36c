import pytest

from annotation.domain.adjudicating import decisions, trail
from annotation.domain.annotating import annotations, queue
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.importing import imports, undoing
from annotation.domain.quality import suspicions
from annotation.models import Conflict, Document, Job, Task
from tagging.spans import Span
from tests.building import add, annotate, member, records_of
from tests.datasets import finished, jsonl, note, take

JAVA = {"id": "d1", "text": "Java rocks"}


def imported(layer, *documents, **options):
    assert add(layer, *documents, **options)["rejected"] == []
    return imports.history(layer.project).first()


def undo(job):
    job.refresh_from_db()
    finished(undoing.new_job(imported=job))


def everything(layer):
    tasks = layer.tasks.values_list("state", "places", "submitted", "open_conflicts", "review")
    names = [label.name for label in layer.labels.all()]
    return records_of(layer), list(tasks.order_by("id")), names, layer.taggers.count()


def marks(name, label):
    return {"annotator": name, "spans": [{"start": 0, "end": 4, "label": label}]}


@pytest.mark.parametrize(
    "documents",
    [
        [note("in Riga", (3, 7, "CITY")), {"text": "bare"}],
        [{"id": "d2", "text": "Oslo", "annotations": [marks(name, name)]} for name in "AB"],
        [JAVA | {"annotations": [marks(name, "ORG")], "meta": {"by": name}} for name in "bc"],
        [note("Java rocks", (0, 4, "MISC"), id="d1")],
        [JAVA | {"suggestions": [{"start": 5, "end": 10, "label": "ORG"}]}],
        [JAVA | {"decisions": [{"start": 0, "end": 4, "spans": marks("", "PER")["spans"]}]}],
    ],
    ids=["documents", "conflicts", "annotators", "gold", "suggestions", "decisions"],
)
def test_undo_leaves_the_layer_as_it_was(layer, documents):
    add(layer, JAVA | {"suggestions": [{"start": 0, "end": 4, "label": "PER"}]})
    annotate(layer, member(layer, "ann"), Span(0, 4, "LOC"))
    before = everything(layer)
    job = imported(layer, *documents)
    assert everything(layer) != before
    undo(job)
    assert everything(layer) == before
    assert Document.objects.count() == 1
    with pytest.raises(Clash, match="Nothing of this import"):
        undo(job)
    assert add(layer, *documents)["documents"]


def test_undo_takes_known_documents_out_of_the_layer_that_it_added_them_to(layer):
    add(layer, JAVA)
    take(jsonl(note("Java rocks", (5, 10, "VERB"), id="d1")), project="notes", layer="verbs")
    undo(imports.history(layer.project).first())
    assert [task.layer for task in Document.objects.get().tasks.all()] == [layer]


def test_a_lease_is_no_work_but_a_draft_is(layer):
    ann = member(layer, "ann")
    job = imported(layer, JAVA)
    queue.next_annotation(layer=layer, user=ann)
    undo(job)
    job = imported(layer, JAVA)
    annotate(layer, ann, Span(0, 4, "LOC"), submit=False)
    with pytest.raises(Clash, match="worked on “d1”"):
        undo(job)


def test_a_decision_on_imported_annotations_stops_their_undo(layer):
    job = imported(layer, JAVA | {"annotations": [marks("a", "LOC"), marks("b", "ORG")]})
    decisions.decide(conflict=Conflict.objects.get(), spans=[], by=member(layer, "judge"))
    with pytest.raises(Clash, match="worked on “d1”"):
        undo(job)


def test_work_that_comes_after_the_undo_was_asked_for_is_kept(layer):
    waiting = undoing.new_job(imported=imported(layer, JAVA))
    annotate(layer, member(layer, "ann"), Span(0, 4, "LOC"))
    assert jobs.run_here(waiting).state == Job.State.FAILED
    assert records_of(layer)[0].annotations


def test_imports_that_rest_on_each_other_are_undone_last_first(layer):
    first = imported(layer, JAVA)
    second = imported(layer, note("Java rocks", (0, 4, "LOC"), id="d1"))
    with pytest.raises(Clash, match=f"Import {second.id} has since added to “d1”"):
        undo(first)
    undo(second)
    undo(first)
    assert not Document.objects.exists()


def test_a_label_that_the_import_made_stays_if_it_is_used_elsewhere(layer):
    add(layer, JAVA)
    job = imported(layer, note("in Riga", (0, 2, "WORD"), (3, 7, "CITY")))
    annotate(layer, member(layer, "ann"), Span(0, 4, "CITY"), submit=False)
    undo(job)
    assert [label.name for label in layer.labels.all()] == ["PER", "LOC", "ORG", "CITY"]


def test_a_label_stays_while_a_history_or_a_suspicion_names_it(layer):
    add(layer, JAVA)
    job = imported(layer, note("in old Riga", (0, 2, "WORD"), (3, 6, "AGE"), (7, 11, "CITY")))
    work = annotate(layer, member(layer, "ann"), Span(0, 4, "CITY"))
    work.refresh_from_db()
    annotations.save(annotation=work, revision=1, spans=[Span(0, 4, "LOC")])
    doubt = suspicions.Found(work.task_id, "rocks", 5, 10, [], [Span(5, 10, "WORD")], 0.9, "Odd.")
    suspicions.replace(layer, "tagger", [doubt])
    undo(job)
    assert trail.of_task(Task.objects.get())[0].removed == [Span(0, 4, "CITY")]
    assert [label.name for label in layer.labels.all()] == ["PER", "LOC", "ORG", "WORD", "CITY"]
