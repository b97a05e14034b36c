import pytest

from tagging.errors import InputError
from tagging.text.edits import join_sentences, join_tokens, split_sentence, split_token
from tagging.text.segmentation import Segmenter

TEXT = "Ref4471 ok.The Rene\u0301e left"
SEGMENTER = Segmenter(["casefold"])
SEGMENTS = SEGMENTER.segment(TEXT)


def test_a_split_token_gets_its_forms_and_can_be_joined_again():
    split = split_token(SEGMENTER, TEXT, SEGMENTS, 3)
    assert (split.tokens[:2], split.forms[:2]) == ([(0, 3), (3, 7)], ["ref", "4471"])
    assert join_tokens(SEGMENTER, TEXT, split, 3) == SEGMENTS


def test_a_split_sentence_can_be_joined_again():
    split = split_sentence(SEGMENTS, 8)
    assert split.sentences == [(0, 7), (8, 11), (11, 26)]
    assert join_sentences(split, 8) == SEGMENTS


def test_joining_tokens_across_sentences_joins_the_sentences():
    assert join_tokens(SEGMENTER, TEXT, SEGMENTS, 11).sentences == [(0, 26)]


def test_the_space_in_a_supplied_token_goes_to_neither_half():
    supplied = Segmenter(tokenizer="supplied")
    segments = supplied.segment("New York", [(0, 8)])
    assert split_token(supplied, "New York", segments, 3).tokens == [(0, 3), (4, 8)]


@pytest.mark.parametrize(
    ("edit", "at", "cause"),
    [
        *[(split_token, at, "not inside a token") for at in (-1, 0, 7, 8, 99)],
        (split_token, 19, "inside one character"),
        (join_tokens, 8, "Whitespace"),
        (join_tokens, 0, "first token"),
        (split_sentence, 2, "No token starts"),
        (split_sentence, 11, "already starts"),
        (join_sentences, 8, "No sentence starts"),
    ],
)
def test_an_impossible_edit_is_refused(edit, at, cause):
    context = (SEGMENTER, TEXT) if edit in (split_token, join_tokens) else ()
    with pytest.raises(InputError, match=cause):
        edit(*context, SEGMENTS, at)
