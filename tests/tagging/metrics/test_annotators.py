import json

import pytest
from msgspec.structs import replace

from tagging.metrics.annotators import annotators, mistakes
from tagging.records import Ruling, Work
from tagging.spans import Span
from tests.tagging.metrics.tagged import record, spans

GOLD = "B-PER O B-LOC"
CARELESS = Work("b", spans("B-PER O B-ORG"))
DECIDED = record(
    GOLD,
    derived=True,
    annotations=[Work("a", spans(GOLD)), CARELESS],
    decisions=[Ruling(6, 8, spans=spans("O O B-LOC"), weighed=spans("O O B-ORG"))],
)


def test_scores_say_how_much_of_the_gold_is_their_own_vote():
    report = annotators([DECIDED])
    assert [(row["gold"]["f1"], row["gold"]["own_share"]) for row in report.values()] == [
        (1, 0.5),
        (0.5, 0.5),
    ]
    assert annotators([replace(DECIDED, derived=False)])["a"]["gold"]["own_share"] == 0
    assert json.loads(json.dumps(report)) == report


def test_hidden_checks_are_scored_apart():
    check = record(GOLD, annotations=[Work("a", spans("B-PER O O"), check=True)])
    row = annotators([DECIDED, check])["a"]
    assert (row["gold"]["recall"], row["checks"]["recall"]) == (1, 0.5)
    assert annotators([DECIDED])["a"]["checks"]["f1"] is None


def test_the_commonest_error_comes_first_with_an_example():
    missed = record(GOLD, annotations=[Work("b", spans("B-PER O O"))])
    row = annotators([missed, DECIDED, DECIDED])["b"]
    assert row["errors"] == {"boundary": 0, "label": 2, "missed": 1, "spurious": 0}
    assert row["typical"][0] == {
        "kind": "label",
        "gold": "LOC",
        "marked": "ORG",
        "count": 2,
        "example": next(mistakes(DECIDED, CARELESS)),
    }
    assert row["typical"][0]["example"]["text"] == "w2"


def test_being_unsure_or_not_being_asked_is_no_error():
    works = [
        Work("a", [*spans("B-PER"), Span(6, 8, None, unknown=True)]),
        Work("b", spans("B-PER"), unasked=("LOC",)),
    ]
    report = annotators([record(GOLD, annotations=works)])
    assert [(row["gold"]["f1"], row["unsure"]) for row in report.values()] == [(1, 1), (1, 0)]


def test_pace_counts_timed_work_even_before_there_is_gold():
    works = [Work("a", [], seconds=each) for each in (2, 4, 30, 0)]
    works += [Work("a", [], state="skipped", seconds=9), Work("a", [], state="draft", seconds=9)]
    row = annotators(record(GOLD, spans=None, annotations=[work]) for work in works)["a"]
    assert (row["submitted"], row["skipped"], row["gold"]["f1"]) == (4, 1, None)
    assert row["pace"] == pytest.approx(
        {"median_seconds": 4, "tokens_per_minute": 15, "hours": 0.01}
    )
