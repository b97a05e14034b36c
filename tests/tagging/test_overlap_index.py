from hypothesis import given
from hypothesis import strategies as st

from tagging.overlap_index import OverlapIndex
from tagging.spans import Range, overlaps

ranges = st.builds(lambda at, n: Range(at, at + n), st.integers(0, 30), st.integers(1, 12))


@given(st.lists(ranges), ranges)
def test_it_finds_what_comparing_each_would(stored, place):
    expected = sorted(each for each in stored if overlaps(each, place))
    assert sorted(OverlapIndex(stored).at(place)) == expected
