import re

from annotation.domain.adjudicating import steps
from annotation.domain.annotating import queue
from annotation.domain.background import jobs
from annotation.domain.browsing import bulk_changes
from annotation.domain.browsing.bulk_changes import BulkChange
from annotation.domain.text import segments
from annotation.models import Batch
from tagging.spans import Span
from tests.building import add, annotate, make_layer, member, records_of

MARKED = re.compile(r"\[([^]]+)\|(\w+)\]")


def given(layer, *marked):
    """Finished documents, written as "[Ann|PER] left"."""
    records = []
    for text in marked:
        spans = []
        while found := MARKED.search(text):
            start = found.start()
            spans.append({"start": start, "end": start + len(found[1]), "label": found[2]})
            text = text[:start] + found[1] + text[found.end() :]
        records.append({"text": text, "spans": spans})
    add(layer, *records)


def gold(layer):
    return [
        [f"{record.text[span.start : span.end]}|{span.label}" for span in record.spans]
        for record in records_of(layer)
    ]


def run(layer, preview=False, **fields):
    job = bulk_changes.new_job(layer=layer, change=BulkChange(**fields), preview=preview)
    assert jobs.run_here(job).state == "done", job.error
    return job


def test_a_title_is_trimmed_as_previewed_and_one_undo_brings_it_back(layer, monkeypatch):
    monkeypatch.setattr(steps, "TASKS_PER_WRITE", 1)
    given(layer, "[Dr. Ann|PER] of [Dr. Pepper|ORG]", "[DR.  Bo|PER], [Dr.|PER], [Alexandr.|PER]")
    before, change = gold(layer), {"do": "trim", "to": "dr.", "label": "PER"}
    preview = run(layer, preview=True, **change).result
    assert (preview["changes"], preview["documents"], gold(layer)) == (2, 2, before)
    assert preview["examples"][0]["after"] == [{"start": 4, "end": 7, "label": "PER"}]

    job = run(layer, **change)
    assert job.result["changes"] == 2
    assert gold(layer) == [["Ann|PER", "Dr. Pepper|ORG"], ["Bo|PER", "Dr.|PER", "Alexandr.|PER"]]
    assert steps.undo(step=steps.of_job(job), by=None).undone == 2
    assert gold(layer) == before


def test_an_edit_takes_only_the_spans_that_the_search_is_about(layer):
    given(layer, "[Ann|PER] left [Oslo|PER] for [Oslofjord|ORG]", "[Bo|PER]")
    run(layer, do="relabel", to="LOC", q="oslo", label="PER")
    assert gold(layer) == [["Ann|PER", "Oslo|LOC", "Oslofjord|ORG"], ["Bo|PER"]]
    run(layer, do="remove", q="oslo", concordance=True)
    assert gold(layer) == [["Ann|PER", "Oslofjord|ORG"], ["Bo|PER"]]
    run(layer, do="remove", span="an")
    run(layer, do="remove", ids=str(layer.tasks.latest("id").id))
    assert gold(layer) == [["Oslofjord|ORG"], []]


def test_marking_replaces_what_lies_inside_and_never_cuts_a_longer_span(layer):
    given(layer, "New York", "New [York|LOC]", "[New York Times|ORG]", "[New York|LOC]")
    change = {"do": "mark", "to": "LOC", "q": "new york", "concordance": True}
    preview = run(layer, preview=True, **change).result
    assert (preview["changes"], preview["left_out"]) == (2, 1)
    assert "overlaps" in preview["problems"][0]["problem"]
    assert run(layer, **change).result["left_out"] == 1
    assert gold(layer) == [["New York|LOC"]] * 2 + [["New York Times|ORG"], ["New York|LOC"]]


def test_a_nested_layer_marks_inside_a_longer_span_and_only_the_ticked(db):
    layer = make_layer(overlap=True)
    given(layer, "[Oslo Times|ORG] of Oslo")
    run(layer, do="mark", to="LOC", q="Oslo", concordance=True, at=f"{layer.tasks.get().id}.0")
    assert gold(layer) == [["Oslo Times|ORG", "Oslo|LOC"]]


def test_a_relabelling_that_breaks_a_rule_or_drops_a_value_says_so(db):
    layer = make_layer(merge_adjacent=True)
    layer.labels.filter(name="ORG").update(value_kind="text")
    spans = [{"start": 0, "end": 1, "label": "ORG"}, {"start": 2, "end": 3, "label": "ORG"}]
    spans[0]["value"], spans[1]["label"] = "x", "LOC"
    add(layer, {"text": "A B", "spans": spans})
    preview = run(layer, preview=True, do="relabel", to="PER").result
    assert (preview["changes"], preview["losing_details"], preview["left_out"]) == (1, 1, 1)
    assert "merges neighbours" in preview["problems"][0]["problem"]


def test_a_result_is_moved_or_sent_to_be_rechecked(db):
    layer = make_layer(annotators=1)
    add(layer, "Oslo", "Oslofjord", "Oslo again")
    ann = member(layer, "ann")
    first = annotate(layer, ann, Span(0, 4, "LOC"))
    annotate(layer, ann)
    change = {"do": "recheck", "q": "oslo", "concordance": True}
    preview = run(layer, preview=True, **change).result
    assert (preview["documents"], preview["left_out"]) == (1, 1)
    assert run(layer, **change).result["annotators"] == 1

    later = Batch.objects.create(layer=layer, name="Later", paused=True)
    assert run(layer, do="move", to="Later", state="open").result["documents"] == 1
    assert later.tasks.get().document.text == "Oslo again"
    assert queue.next_annotation(layer=layer, user=ann) == first


def test_a_documents_tokens_are_read_once_a_pass_however_many_tags_change(db, monkeypatch):
    layer = make_layer(kind="tokens")
    given(layer, " ".join(["[Ann|PER]"] * 30))
    reads, read = [], segments.of_task
    monkeypatch.setattr(segments, "of_task", lambda task: reads.append(task) or read(task))
    assert run(layer, do="relabel", to="LOC").result["changes"] == 30
    assert len(reads) == 2
