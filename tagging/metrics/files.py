"""Scoring files, with no project. Whatever cannot be paired or read is an error."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats import Entry, ReadOptions, Rejection, read
from tagging.formats.conll.conlleval import read_pairs
from tagging.formats.reading.tags import MASK
from tagging.metrics.rates import share
from tagging.metrics.scores import Scores
from tagging.spans import Span
from tagging.text.segmentation import Segmenter


def score_files(gold: Path, predicted: Path | None, options: ReadOptions) -> dict[str, Any]:
    """The scores of one file against another, or of conlleval's last two columns.

    `unannotated` counts the documents that had no gold to score against.
    """
    if predicted is None:
        return _score_columns(gold, options)
    tally, unannotated = Scores(), 0
    segmenter = Segmenter(tokenizer="supplied")
    for ours, theirs in _paired(_entries(gold, options), _entries(predicted, options)):
        expected, found = _spans(ours), _spans(theirs)
        if expected is None:
            unannotated += 1
        elif found is None:
            raise InputError(f"{_place(theirs)} has no predictions. For none, give an empty list.")
        else:
            record = segmenter.record(replace(ours.record, spans=expected))
            tally.add(record, _carried(found, theirs, ours))
    if not tally.documents:
        raise InputError(f"{gold.name} holds no gold to score against.")
    return tally.report() | {"unannotated": unannotated}


def _score_columns(path: Path, options: ReadOptions) -> dict[str, Any]:
    """As in conlleval, token accuracy compares the tags as they are written."""
    tally, right, count = Scores(), 0, 0
    for pair in read_pairs(path, options):
        tally.add(pair.gold, pair.predicted.spans or ())
        for expected, found in zip(pair.gold_tags, pair.predicted_tags, strict=True):
            count += expected != MASK
            right += expected != MASK and expected == found
    tokens = {"accuracy": share(right, count), "count": count}
    return tally.report() | {"tokens": tokens, "unannotated": 0}


def _entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    for item in read([path], options):
        if isinstance(item, Rejection):
            raise InputError(f"{_place(item)}: {item.reason}")
        yield item


def _paired(gold: Iterator[Entry], predicted: Iterator[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """By id where both files start with one, and else in order."""
    ours, theirs = next(gold, None), next(predicted, None)
    by_id = ours and theirs and ours.record.id is not None and theirs.record.id is not None
    # Each side's entries whose partner has yet to come. In order, all have the key None.
    waiting: tuple[dict[str | None, Entry], ...] = ({}, {})
    for pair in chain([(ours, theirs)], zip_longest(gold, predicted)):
        for side, entry in enumerate(pair):
            if entry is None:
                continue
            key = entry.record.id if by_id else None
            if other := waiting[1 - side].pop(key, None):
                yield (other, entry) if side else (entry, other)
            elif waiting[side].setdefault(key, entry) is not entry:
                raise _alone(waiting[side][key], side) if key is None else _repeated(entry)
    for side, left in enumerate(waiting):
        for entry in left.values():
            raise _alone(entry, side)


def _alone(entry: Entry, side: int) -> InputError:
    name = shorten(entry.record.id or entry.record.text)
    return InputError(
        f"{_place(entry)}: “{name}” has no partner in the {'gold' if side else 'predictions'}. "
        "Both files must hold the same documents."
    )


def _repeated(entry: Entry) -> InputError:
    return InputError(f"{_place(entry)}: the id “{entry.record.id}” is used twice in this file.")


def _spans(entry: Entry) -> list[Span] | None:
    """A document's spans, wherever its format keeps them."""
    record, works = entry.record, entry.record.submitted()
    if record.spans is not None or record.derived:
        return record.spans
    if len(works) > 1:
        names = ", ".join(work.annotator for work in works)
        raise InputError(
            f"{_place(entry)} holds the spans of several annotators ({names}). Import the file, "
            "and export the gold or one annotator's spans."
        )
    return works[0].spans if works else record.suggestions


def _carried(spans: list[Span], source: Entry, target: Entry) -> list[Span]:
    """Spans moved onto the same text as another format spaces it."""
    theirs, ours = source.record, target.record
    if theirs.text == ours.text:
        return spans
    tokenized = ours.tokens and theirs.tokens
    if not tokenized or ours.words() == theirs.words():
        old, new = _visible(theirs.text), _visible(ours.text)
        if [theirs.text[at] for at in old] == [ours.text[at] for at in new]:
            moved = dict(zip(old, new, strict=True))
            return [replace(s, start=moved[s.start], end=moved[s.end - 1] + 1) for s in spans]
    words = (each.words() if tokenized else each.text.split() for each in (ours, theirs))
    number, pair = next(
        (at, pair) for at, pair in enumerate(zip_longest(*words), 1) if pair[0] != pair[1]
    )
    expected, found = (f"“{shorten(word)}”" if word else "nothing" for word in pair)
    raise InputError(
        f"The documents that start at {_place(target)} and at {_place(source)} differ: as word "
        f"{number} the first has {expected}, and the second has {found}. Both files must hold the "
        "same words, divided into the same documents."
    )


def _visible(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if not character.isspace()]


def _place(item: Entry | Rejection) -> str:
    return f"{item.file}, line {item.line}" if item.line else item.file
