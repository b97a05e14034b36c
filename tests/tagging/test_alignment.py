from tagging.alignment import Aligned, TokenIndex
from tagging.records import Record
from tagging.spans import Span


def test_a_range_finds_the_tokens_that_it_touches():
    index = TokenIndex([(0, 3), (4, 8), (8, 9)])
    assert index.touching(2, 5) == (0, 2)
    assert index.touching(3, 4) == (1, 1)
    assert index.fits(Span(4, 9, "X"))
    assert not index.fits(Span(4, 7, "X"))


def test_an_edge_inside_a_token_splits_it_and_other_tokens_keep_their_forms():
    record = Record(text="ref4471x OK", tokens=[(0, 8), (9, 11)], forms=["ref4471x", "ok"])
    aligned = Aligned(record, [Span(3, 7, "ID")])
    assert aligned.words == ["ref", "4471", "x", "ok"]
    assert aligned.ranges == [(1, 2)]


def test_an_edge_that_no_token_covers_gets_one():
    aligned = Aligned(Record(text="a \u200bb", tokens=[(0, 1), (3, 4)]), [Span(2, 4, "X")])
    assert aligned.tokens == [(0, 1), (2, 3), (3, 4)]
    assert aligned.ranges == [(1, 3)]


def test_a_sentence_never_ends_inside_a_span():
    tokens = [(0, 3), (4, 8), (9, 13)]
    record = Record(text="Ada\nBerg\nleft", tokens=tokens, sentences=tokens)
    assert Aligned(record, []).sentences == [(0, 1), (1, 2), (2, 3)]
    assert Aligned(record, [Span(0, 8, "PER")]).sentences == [(0, 2), (2, 3)]
