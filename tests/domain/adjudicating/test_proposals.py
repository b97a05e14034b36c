"""Keeping proposals fresh, and taking them in bulk."""

import pytest

from annotation.domain.adjudicating import proposals
from annotation.domain.exporting.selection import ExportOptions, Selection
from annotation.models import Conflict, Outlook, User, bulk
from tagging.proposals import Proposal, Proposals
from tagging.spans import Span
from tests.building import add, run_jobs
from tests.disputes import Judge, gold_of, marked, span


@pytest.fixture
def judge(layer):
    """Over 30 names, "a" and "b" say PER, and "c" alone says LOC."""
    names = [f"N{first}{second}" for first in "aeiou" for second in "klmnrs"]
    person, place = [span(3, 6)], [span(3, 6, "LOC")]
    add(layer, *(marked(f"to {name} now", a=person, b=person, c=place) for name in names))
    return Judge(layer)


def side_with_c(judge, count=15):
    for conflict in judge.conflicts()[:count]:
        judge.decide(conflict, span(3, 6, "LOC"))


def proposed(conflicts):
    return {each["label"] for conflict in conflicts for each in conflict["proposal"]["spans"]}


def test_a_tie_goes_to_the_earlier_annotator_whatever_the_length_of_their_ids(layer):
    for pk, name in ((10**12 - 1, "a"), (10**12, "b")):
        User.objects.create(id=pk, username=name)
    add(layer, marked(a=[span(0, 3)], b=[span(0, 3, "LOC")]))
    assert layer.label_set.unpack(Conflict.objects.get().proposal) == [Span(0, 3, "PER")]


def test_the_worker_learns_whom_to_believe(judge):
    side_with_c(judge)
    assert proposed(judge.conflicts()) == {"PER"}
    run_jobs(routines=True)
    assert proposed(judge.conflicts()) == {"LOC"}
    hand = judge.deal()
    assert (hand["checked"], 0 < hand["expected_wrong"] < 7.5) == (False, True)


def test_the_least_certain_are_listed_fresh_with_no_worker(judge):
    side_with_c(judge)
    assert proposed(judge.conflicts(order="uncertain")) == {"LOC"}


def test_a_large_layer_is_not_refreshed_in_a_request(judge, monkeypatch):
    side_with_c(judge)
    monkeypatch.setattr(proposals, "QUICK_CONFLICTS", 10)
    assert proposed(judge.conflicts(order="uncertain")) == {"PER"}


def test_a_layer_taken_in_parts_learns_in_each(layer, judge, monkeypatch):
    side_with_c(judge)
    monkeypatch.setattr(proposals, "PART_SIZE", 8 * (3 + 3 * proposals.SPAN_SIZE))
    proposals.refresh(layer)
    assert proposed(judge.conflicts()) == {"LOC"}


def test_an_export_of_proposals_refreshes_them_first(layer, judge):
    side_with_c(judge)
    written = Selection(layer, ExportOptions(source="proposal")).records()
    assert [each.label for record in written for each in record.spans] == ["LOC"] * 30


def test_a_refresh_that_was_overtaken_writes_nothing(layer, judge):
    side_with_c(judge)
    Outlook.objects.update(begun=2**40)
    proposals.refresh(layer)
    assert proposed(judge.conflicts()) == {"PER"}


def test_only_rows_that_differ_are_written(layer, judge, monkeypatch):
    proposals.refresh(layer)
    Outlook.objects.update(seen=0)
    odd = Conflict.objects.first().id
    Conflict.objects.filter(id=odd).update(confidence=0.01)
    written = []
    monkeypatch.setattr(bulk, "update", lambda model, rows: written.extend(rows))
    proposals.refresh(layer)
    assert written == [odd]


def test_a_proposal_that_breaks_the_layers_rules_is_not_offered(layer, monkeypatch):
    layer.edge_punctuation = False
    layer.save()
    add(layer, marked("Bo, hi", a=[span(0, 2)], b=[span(0, 6, "ORG")]))
    with_comma = Proposals([Proposal(0, 0, 6, (Span(0, 3, "LOC"),), 0.9, 0.5)], 0)
    monkeypatch.setattr("tagging.proposals.propose", lambda *_, **__: with_comma)
    assert proposed(Judge(layer).conflicts(order="uncertain")) == {"PER"}


def test_proposals_above_a_confidence_are_taken_and_undone_as_one(layer, judge):
    proposals.refresh(layer)
    held, *ids = Conflict.objects.order_by("id").values_list("id", flat=True)
    Conflict.objects.update(confidence=0.6)
    Conflict.objects.filter(id__in=[held, *ids[:10]]).update(confidence=0.9)
    Judge(layer, "other").deal(size=1)
    preview = judge.call("get", "projects/notes/proposals", {"above": 0.9})
    assert (preview["count"], preview["checked"]) == (10, False)
    assert preview["expected_wrong"] == pytest.approx(1)
    assert {card["id"] for card in preview["sample"]} == set(ids[:10])
    judge.call("post", "projects/notes/proposals", {"above": 90}, status=400)
    job = judge.call("post", "projects/notes/proposals", {"above": 0.9}, status=202)
    run_jobs()
    step = judge.call("get", f"jobs/{job['id']}")["result"]
    assert [basis for task in gold_of(layer) for *_, basis in task] == ["bulk"] * 10
    assert judge.undo({"step": step["id"]})["undone"] == 10
    assert len(judge.conflicts()) == 30
