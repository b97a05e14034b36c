import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.errors import InputError
from tagging.spans import (
    QuotedSpan,
    Range,
    Span,
    check_inside,
    clusters,
    overlaps,
    without_overlaps,
)


@pytest.mark.parametrize(("start", "end"), [(2, 2), (3, 1), (-1, 2)])
def test_a_span_cannot_be_empty_or_reversed(start, end):
    with pytest.raises(InputError, match="empty or reversed"):
        Span(start, end, "LOC")


def test_only_an_unknown_span_may_lack_a_label():
    assert Span(0, 1, None, unknown=True).label is None
    with pytest.raises(InputError, match="needs a label"):
        Span(0, 1, None)


def test_a_quote_is_checked_in_code_points():
    text = "\U0001f600 Mira left"
    assert QuotedSpan(2, 6, "PER", text="Mira").checked(text) == Span(2, 6, "PER")
    with pytest.raises(InputError, match="quotes “Mira”, but the text there is “ira ”"):
        QuotedSpan(3, 7, "PER", text="Mira").checked(text)


def test_a_span_past_the_end_is_refused_and_never_clipped():
    with pytest.raises(InputError, match="has 7 characters"):
        check_inside("in Oslo", Span(3, 9, "LOC"))


RANGES = st.lists(st.builds(lambda at, n: Range(at, at + n), st.integers(0, 30), st.integers(1, 5)))


@given(RANGES)
def test_clusters_are_the_connected_components_of_overlap(ranges):
    groups = clusters(ranges)
    assert sorted(each for group in groups for each in group) == sorted(ranges)
    for number, group in enumerate(groups):
        earlier = [each for other in groups[:number] for each in other]
        assert not any(overlaps(a, b) for a in group for b in earlier)
        assert all(any(overlaps(a, b) for b in group[:at]) for at, a in enumerate(group) if at)


@given(RANGES)
def test_a_range_is_kept_unless_it_overlaps_one_that_was_kept_before(ranges):
    kept = []
    for each in ranges:
        if not any(overlaps(each, other) for other in kept):
            kept.append(each)
    assert without_overlaps(ranges) == kept
