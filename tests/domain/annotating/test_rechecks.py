"""A label that is added later never turns older work into a false O."""

import pytest

from annotation.domain.adjudicating import reviews
from annotation.domain.annotating import annotations, queue, rechecks, silences
from annotation.domain.background import jobs
from annotation.domain.exporting import exports
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.identity import members
from annotation.domain.setup import labels
from annotation.models import Membership, Role, Task
from tagging.metrics.agreement import agreement
from tagging.spans import Span
from tests.building import add, annotate, member, records_of

TEXT = "Ada takes aspirin"
ADA, ASPIRIN = Span(0, 3, "PER"), Span(10, 17, "DRUG")


@pytest.fixture
def pair(layer):
    """Two people who finished a note before there was a label for drugs."""
    add(layer, {"id": "old", "text": TEXT})
    people = [member(layer, name) for name in "ab"]
    for user in people:
        annotate(layer, user, ADA)
    labels.add_labels(layer=layer, names=["DRUG"])
    return people


def drug(layer):
    return layer.label_set.by_name["DRUG"]


def exported(layer):
    job = jobs.run_here(exports.new_job(layer=layer, options=ExportOptions(format="conll")))
    file = exports.file_of(job)
    tags = [line.split("\t")[1] for line in file.read_text().splitlines() if "\t" in line]
    return tags, [each["id"] for each in job.result["rejected"]]


def silent(layer):
    """The queries and the records must agree."""
    found = sorted(silences.silent_on(drug(layer)).values_list("document__external_id", flat=True))
    assert found == sorted(each.id for each in records_of(layer) if "DRUG" in each.unasked)
    counted = [each.documents for each in silences.of_layer(layer) if drug(layer) in each.labels]
    assert sum(counted) == len(found)
    return found


def test_older_work_is_listed_by_an_export_and_left_out_of_the_labels_agreement(layer, pair):
    add(layer, {"id": "half", "text": TEXT + "."})
    for user in pair:
        annotate(layer, user, ADA, ASPIRIN)
    assert silent(layer) == ["old"]
    assert exported(layer) == (["B-PER", "O", "B-DRUG", "O"], ["old"])
    assert [(s.labels, s.documents) for s in silences.of_layer(layer)] == [([drug(layer)], 1)]


def test_a_recheck_starts_from_the_earlier_spans_and_keeps_gold_meanwhile(layer, pair):
    a, b = pair
    assert rechecks.recheck_for(label=drug(layer)).result == {"annotators": 1, "adjudicators": 0}
    assert queue.waiting_for(layer, a) == 1
    assert annotations.view(queue.next_annotation(layer=layer, user=a)).spans == [ADA]
    assert (records_of(layer)[0].spans, silent(layer)) == ([ADA], ["old"])

    annotate(layer, a, ADA, ASPIRIN)
    assert agreement(records_of(layer))["span_f1"] == 1  # b has not missed it: b was not asked
    assert exported(layer) == ([], [])
    annotate(layer, b, ADA, ASPIRIN)
    assert exported(layer) == (["B-PER", "O", "B-DRUG"], [])
    assert agreement(records_of(layer))["labels"]["DRUG"]["span_f1"] == 1
    assert [queue.next_annotation(layer=layer, user=user) for user in pair] == [None, None]


def test_a_recheck_that_changes_nothing_says_that_there_is_none(layer, pair):
    rechecks.recheck_for(label=drug(layer))
    annotate(layer, pair[0], ADA, submit=False)
    assert silent(layer) == ["old"]
    annotate(layer, pair[0], ADA)
    assert silent(layer) == []


def test_skipping_a_recheck_keeps_the_earlier_work(layer, pair):
    rechecks.recheck_for(label=drug(layer))
    annotations.skip(annotation=queue.next_annotation(layer=layer, user=pair[0]))
    assert queue.next_annotation(layer=layer, user=pair[0]) is None
    assert (records_of(layer)[0].spans, silent(layer)) == ([ADA], ["old"])


def test_a_recheck_that_was_sent_back_meanwhile_is_skipped_like_any_draft(layer, pair):
    rechecks.recheck_for(label=drug(layer))
    judge = member(layer, "judge", Role.ADJUDICATOR)
    reviews.send_back(annotation=pair[0].annotations.get(), comment="Again", by=judge)
    annotations.skip(annotation=queue.next_annotation(layer=layer, user=pair[0]))
    assert queue.next_annotation(layer=layer, user=pair[0]) is None


def test_what_no_annotator_can_recheck_goes_to_review(layer, pair):
    root = member(layer, "root", Role.ADMIN)
    for user in pair:
        members.remove(membership=Membership.objects.get(user=user), by=root)
    assert rechecks.recheck_for(label=drug(layer)).result == {"annotators": 0, "adjudicators": 1}
    assert Task.objects.get().state == "review"


def test_declaring_it_absent_covers_what_is_there_and_no_later_file(layer, pair):
    add(layer, {"id": "listed", "text": "quiet", "spans": [], "unasked": ["DRUG"]})
    assert silent(layer) == ["listed", "old"]
    silences.declare_absent(labels=[drug(layer)])
    assert exported(layer) == (["B-PER", "O", "O", "O"], [])
    add(layer, {"id": "later", "text": "calm", "spans": [], "unasked": ["DRUG"]})
    assert silent(layer) == ["later"]


def test_imported_gold_is_complete_for_the_labels_of_imports_only(layer):
    add(layer, {"id": "first", "text": "quiet", "spans": []})
    add(layer, {"id": "second", "text": "Ada", "spans": [{"start": 0, "end": 3, "label": "NAME"}]})
    assert silences.of_layer(layer) == []
    labels.add_labels(layer=layer, names=["DRUG"])
    assert silent(layer) == ["first", "second"]
