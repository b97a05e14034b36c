import sys
import unicodedata
from itertools import pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.records import Record
from tagging.spans import Span
from tagging.text.segmentation import STEPS, Segmenter, Segments
from tests.tagging.text.texts import TEXTS


def check_contract(text, found):
    edges = {edge for grapheme in regex.finditer(r"\X", text) for edge in grapheme.span()}
    edges |= {edge for space in regex.finditer(r"\s", text) for edge in space.span()}
    assert all(a[1] <= b[0] for a, b in pairwise(found.tokens))
    for start, end in found.tokens:
        assert {start, end} <= edges
        assert text[start:end].split() == [text[start:end]]
    if found.forms is not None:
        assert [len(form.split()) for form in found.forms] == [1] * len(found.tokens)
    held = [[t for t in found.tokens if a <= t[0] and t[1] <= b] for a, b in found.sentences]
    assert [token for sentence in held for token in sentence] == found.tokens
    assert [(sentence[0][0], sentence[-1][1]) for sentence in held] == found.sentences
    covered = {at for token in found.tokens for at in range(*token)}
    for character in (text[at] for at in range(len(text)) if at not in covered):
        assert character.isspace() or unicodedata.category(character) in ("Cc", "Cf", "Cn")


@settings(max_examples=400)
@given(
    TEXTS,
    st.lists(st.sampled_from(list(STEPS)), max_size=4),
    st.sampled_from(["words", "whitespace", "characters"]),
)
def test_tokens_are_whole_graphemes_in_order_and_leave_out_nothing_visible(text, steps, tokenizer):
    check_contract(text, Segmenter(steps, tokenizer).segment(text))


def test_forms_are_normalized_and_offsets_are_the_sources():
    found = Segmenter(["nfkc", "casefold", "invisible"]).segment("ﬁne Stra\xadße ½. Ｘ")
    assert found.tokens == [(0, 3), (4, 11), (12, 13), (13, 14), (15, 16)]
    assert found.forms == ["fine", "strasse", "1⁄2", ".", "x"]
    assert Segmenter(["nfc", "whitespace"]).segment("a  b").forms is None


def test_case_folding_moves_no_token_or_sentence():
    text = "Dr. J. Smith left AT&T at 8 a.m. The patient stayed."
    folded, plain = Segmenter(["casefold"]).segment(text), Segmenter().segment(text)
    assert (folded.tokens, folded.sentences) == (plain.tokens, plain.sentences)


def test_only_the_supplied_tokenizer_keeps_what_a_document_came_with():
    text, tokens = "New York. It is", [(0, 8), (8, 9), (10, 15)]
    supplied = Segmenter(["casefold"], "supplied")
    assert supplied.segment(text, tokens, [(0, 15)]) == Segments(
        tokens, [(0, 15)], ["new york", ".", "it is"]
    )
    assert supplied.segment(text, tokens).sentences == [(0, 9), (10, 15)]
    assert supplied.segment(text) == Segmenter(["casefold"]).segment(text, tokens, [(0, 15)])


def test_sentences_that_came_without_tokens_are_kept():
    found = Segmenter(tokenizer="supplied").segment("a b. C d", None, [(0, 1), (2, 8)])
    assert found.sentences == [(0, 1), (2, 8)]


@pytest.mark.parametrize(
    ("text", "span", "words", "tagged"),
    [
        ("Rene\u0301. Oslo", (0, 5), "Rene\u0301 . Oslo", (0, 1)),
        ("ref4471x ok", (3, 7), "ref 4471 x ok", (1, 2)),
        ("see\n  Ada Berg now", (6, 14), "see Ada Berg now", (1, 3)),
        ('"Oslo", then', (1, 5), '" Oslo " , then', (1, 2)),
        ("我去北京了", (2, 4), "我 去 北 京 了", (2, 4)),
        ("Ada\nBerg\tleft", (0, 8), "Ada Berg left", (0, 2)),
    ],
)
def test_a_span_is_exported_as_exactly_its_tokens(text, span, words, tagged):
    aligned = Aligned(Segmenter().record(Record(text=text)), [Span(*span, "X")])
    assert (aligned.words, aligned.ranges) == (words.split(), [tagged])
    assert not any(tagged[0] < first < tagged[1] for first, _ in aligned.sentences)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"normalize": ["nfd"]}, "no normalization step “nfd”. Choose from: nfc"),
        ({"tokenizer": "bert"}, "no tokenizer “bert”"),
        ({"settings": {"abbreviation": []}}, "unknown field `abbreviation`"),
        ({"settings": {"abbreviations": "Dr."}}, "Expected `array`"),
    ],
)
def test_an_unknown_name_or_setting_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Segmenter(**options)


def test_spacy_keeps_the_contract_and_names_its_version():
    spacy = pytest.importorskip("spacy")
    segmenter = Segmenter(["nfc"], "spacy", {"abbreviations": ["Insd."]})
    text = "Insd.  Rene\u0301\ndon't 👩\u200d💻"
    check_contract(text, segmenter.segment(text))
    words = segmenter.record(Record(text=text)).words()
    assert words == ["Insd.", "René", "do", "n't", "👩\u200d💻"]
    assert segmenter.libraries()["spacy"] == spacy.__version__
    for language in ("klingon", "", "en.stop_words"):
        with pytest.raises(InputError, match="cannot tokenize"):
            Segmenter(tokenizer="spacy", settings={"language": language})


def test_without_spacy_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r"pip install 'goldspan\[spacy\]'"):
        Segmenter(tokenizer="spacy")
