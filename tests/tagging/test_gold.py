import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.gold import Basis, Change, Kind, rule, rule_all, settle
from tagging.spans import Span, clusters, first_overlap

ADA, BO = Span(0, 3, "PER"), Span(8, 10, "PER")
ADA_MET = Span(0, 7, "PER")


def decided(marks, answer, rulings=(), overlap=False):
    """The rulings, with one more that answers the first dispute."""
    outcome = settle(marks, rulings=rulings)
    dispute = outcome.disputes[0]
    return [*rulings, *rule_all([Change(dispute.spans, answer, dispute)], outcome, overlap=overlap)]


def test_unanimous_spans_are_gold_and_the_rest_is_disputed():
    outcome = settle({"a": [ADA, BO], "b": [ADA]})
    assert outcome.gold == {ADA: Basis.AGREED}
    [dispute] = outcome.disputes
    assert [(each.spans, each.by) for each in dispute.readings] == [((BO,), ("a",)), ((), ("b",))]


def test_unanimity_waits_for_everyone_who_is_wanted():
    outcome = settle({"a": [ADA]}, wanted=2)
    assert (outcome.gold, outcome.disputes) == ({}, [])


def test_comments_and_origins_are_no_disagreement():
    outcome = settle({"a": [Span(0, 3, "PER", comment="sure?", origin="hmm-1")], "b": [ADA]})
    assert outcome.gold == {ADA: Basis.AGREED}


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        ([], Kind.MISSED),
        ([ADA_MET], Kind.BOUNDARY),
        ([Span(0, 3, "LOC")], Kind.LABEL),
        ([Span(0, 3, "PER", value_unknown=True)], Kind.VALUE),
        ([Span(0, 3, None, unknown=True)], Kind.UNSURE),
    ],
)
def test_a_dispute_has_a_kind(other, kind):
    assert settle({"a": [ADA], "b": other}).disputes[0].kind == kind


def test_unsure_goes_to_adjudication_even_when_everyone_is():
    unsure = Span(0, 3, "PER", unknown=True)
    outcome = settle({"a": [unsure], "b": [unsure]})
    assert (outcome.gold, len(outcome.disputes)) == ({}, 1)


def test_a_decision_outranks_an_import_which_outranks_unanimity():
    marks = {"a": [ADA], "b": [ADA]}
    imported = settle(marks, imported=[ADA_MET, BO])
    assert imported.gold == {ADA_MET: Basis.IMPORTED, BO: Basis.IMPORTED}
    ruling = rule([ADA], instead_of=[], outcome=imported, overlap=False)
    assert settle(marks, imported=[ADA_MET, BO], rulings=[ruling]).gold == {
        ADA: Basis.DECIDED,
        BO: Basis.IMPORTED,
    }


def test_a_rejected_span_stays_rejected_when_everyone_comes_to_mark_it():
    rulings = decided({"a": [BO], "b": []}, [])
    outcome = settle({"a": [BO], "b": [BO], "c": [BO]}, rulings=rulings)
    assert (outcome.gold, outcome.disputes) == ({}, [])


def test_a_change_elsewhere_leaves_a_decision_alone():
    rulings = decided({"a": [ADA], "b": []}, [ADA])
    outcome = settle({"a": [ADA, BO], "b": []}, rulings=rulings)
    assert outcome.gold == {ADA: Basis.DECIDED}
    assert [(each.start, each.end) for each in outcome.disputes] == [(8, 10)]


def test_a_new_reading_reopens_a_decision_but_does_not_overwrite_it():
    rulings = decided({"a": [ADA], "b": []}, [ADA])
    outcome = settle({"a": [ADA_MET], "b": [ADA_MET]}, rulings=rulings)
    assert outcome.gold == {ADA: Basis.DECIDED}
    assert outcome.disputes[0].spans == {ADA, ADA_MET}


def test_an_agreed_span_inside_a_disputed_one_survives_the_decision():
    marks = {"a": [ADA, ADA_MET], "b": [ADA]}
    outcome = settle(marks, rulings=decided(marks, [], overlap=True))
    assert (outcome.gold, outcome.disputes) == ({ADA: Basis.AGREED}, [])


def test_an_answer_settles_the_disputes_that_it_covers_in_a_flat_layer():
    marks, whole = {"a": [ADA, BO], "b": []}, Span(0, 10, "ORG")
    outcome = settle(marks, rulings=decided(marks, [whole]))
    assert (outcome.gold, outcome.disputes) == ({whole: Basis.DECIDED}, [])


any_span = st.builds(
    lambda at, n, label: Span(at, at + n, label),
    st.integers(0, 12),
    st.integers(1, 4),
    st.sampled_from("AB"),
)
flat = st.lists(any_span, max_size=5).map(lambda spans: [group[0] for group in clusters(spans)])


@given(st.lists(st.fixed_dictionaries({"a": flat, "b": flat}), min_size=1, max_size=4), st.data())
def test_flat_gold_stays_flat_and_every_dispute_can_be_settled(revisions, data):
    rulings = []
    for marks in revisions:
        for _ in range(20):
            outcome = settle(marks, rulings=rulings)
            assert first_overlap(outcome.gold) is None
            if not outcome.disputes:
                break
            readings = [reading.spans for reading in outcome.disputes[0].readings]
            answer = data.draw(st.sampled_from(readings) | flat)
            rulings = decided(marks, answer, rulings)
            assert set(answer) <= settle(marks, rulings=rulings).gold.keys()
        assert outcome.disputes == []
