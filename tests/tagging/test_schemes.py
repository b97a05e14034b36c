import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqscore.encoding import get_encoding
from seqscore.model import Mention, Span

from tagging.errors import InputError
from tagging.schemes import SCHEMES, Chunk, decode, is_entity_tag

ORACLE = {"bio": "BIO", "iob1": "IOB", "bioes": "BIOES", "bilou": "BILOU", "io": "IO"}


@st.composite
def sentences(draw):
    chunks, at = [], 0
    labels = st.sampled_from(["LOC", "ORG-SUB", "Job title"])
    for gap, length, label in draw(
        st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3), labels))
    ):
        chunks.append(Chunk(at + gap, at + gap + length, label))
        at += gap + length
    return chunks, at + draw(st.integers(1, 2))


@pytest.mark.parametrize("name", SCHEMES)
@given(sentences())
def test_chunks_survive_every_scheme_and_seqscore_finds_the_same(name, sentence):
    chunks, length = sentence
    adjacent = any((a.end, a.label) == (b.start, b.label) for a in chunks for b in chunks)
    if name == "io" and adjacent:
        with pytest.raises(InputError, match="adjacent"):
            SCHEMES[name].encode(chunks, length)
        return
    tags = SCHEMES[name].encode(chunks, length)
    assert decode(tags) == chunks
    assert SCHEMES[name].repairs(tags) == []
    mentions = [Mention(Span(start, end), label) for start, end, label in chunks]
    assert list(get_encoding(ORACLE[name]).decode_labels(tags)) == mentions


@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"]), min_size=1))
def test_illegal_tags_are_repaired_as_seqscore_says_conlleval_does(tags):
    repaired = list(tags)
    for at, tag in SCHEMES["bio"].repairs(tags):
        repaired[at] = tag
    assert repaired == list(get_encoding("BIO").repair_labels(tags, "conlleval"))


def test_parts_of_speech_are_not_entity_tags():
    assert not any(map(is_entity_tag, ["INTJ", "I", "B-", "-LRB-", "SYM"]))
    with pytest.raises(InputError, match="INTJ"):
        decode(["INTJ"])
