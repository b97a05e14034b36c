"""An admin's corrections to one document's tokens and sentences. None of them moves a span."""

from bisect import bisect_left

from tagging.errors import InputError
from tagging.spans import stripped
from tagging.text import graphemes
from tagging.text.segmentation import Segmenter, Segments
from tagging.text.sentences import starting_at


def split_token(segmenter: Segmenter, text: str, segments: Segments, at: int) -> Segments:
    """Cut in two the token that has the offset `at` inside it."""
    tokens = list(segments.tokens)
    index = bisect_left(tokens, (at, 0)) - 1
    if index < 0 or tokens[index][1] <= at:
        raise InputError(f"Offset {at} is not inside a token, so there is nothing to split.")
    start, end = tokens[index]
    if at - start in graphemes.insides(text[start:end]):
        raise InputError(f"Offset {at} is inside one character, such as a letter with its accent.")
    # A supplied token may hold a space, which then belongs to neither half.
    halves = stripped(text, start, at), stripped(text, at, end)
    tokens[index : index + 1] = [(a, b) for a, b in halves if a < b]
    return Segments(tokens, segments.sentences, segmenter.forms(text, tokens))


def join_tokens(segmenter: Segmenter, text: str, segments: Segments, at: int) -> Segments:
    """Join the token that starts at `at` to the one before it, and their sentences if need be."""
    tokens = list(segments.tokens)
    index = _later_token(segments, at)
    if any(each.isspace() for each in text[tokens[index - 1][1] : at]):
        raise InputError("Whitespace lies between these tokens, and a token cannot hold any.")
    tokens[index - 1 : index + 1] = [(tokens[index - 1][0], tokens[index][1])]
    sentences = starting_at(tokens, _starts(segments) - {at})
    return Segments(tokens, sentences, segmenter.forms(text, tokens))


def split_sentence(segments: Segments, at: int) -> Segments:
    """Start a sentence with the token that starts at `at`."""
    _later_token(segments, at)
    if at in _starts(segments):
        raise InputError(f"A sentence already starts at offset {at}.")
    sentences = starting_at(segments.tokens, _starts(segments) | {at})
    return Segments(segments.tokens, sentences, segments.forms)


def join_sentences(segments: Segments, at: int) -> Segments:
    """Join the sentence that starts at `at` to the one before it."""
    _later_token(segments, at)
    if at not in _starts(segments):
        raise InputError(f"No sentence starts at offset {at}.")
    sentences = starting_at(segments.tokens, _starts(segments) - {at})
    return Segments(segments.tokens, sentences, segments.forms)


def _later_token(segments: Segments, at: int) -> int:
    index = bisect_left(segments.tokens, (at, 0))
    if index == len(segments.tokens) or segments.tokens[index][0] != at:
        raise InputError(f"No token starts at offset {at}.")
    if index == 0:
        raise InputError("This is the document's first token, and nothing comes before it.")
    return index


def _starts(segments: Segments) -> set[int]:
    return {start for start, _ in segments.sentences}
