"""What every record must satisfy, whichever format it came in."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from tagging import limits, storable
from tagging.alignment import TokenIndex
from tagging.errors import InputError, shorten
from tagging.records import Record
from tagging.spans import Offsets, Span, check_inside

_encode = msgspec.json.Encoder().encode


def check(record: Record) -> None:
    """Raises InputError if the record cannot be taken."""
    text = record.text
    _check_storable(record)
    _check_length("text", text, limits.TEXT_LENGTH)
    if not text.strip():
        raise InputError("The text is empty.")
    _check_tokens(record)
    if not 0 <= record.wanted <= limits.ANNOTATORS_WANTED:
        raise InputError(f"“wanted” is past the limit of {limits.ANNOTATORS_WANTED:,} annotators.")
    _check_length("id", record.id or "", limits.ID_LENGTH)
    _check_length("group", record.group, limits.ID_LENGTH)
    for spans in (record.spans, record.suggestions, record.unreviewed):
        if spans:
            _check_spans(text, spans)
    if record.annotations:
        _check_annotations(record)
    for ruling in record.decisions:
        if ruling.by:
            _check_name("adjudicator", ruling.by, limits.ANNOTATOR_LENGTH)
        if not 0 <= ruling.start < ruling.end <= len(text):
            raise InputError(f"The decision from {ruling.start} to {ruling.end} is off the text.")
        _check_spans(text, [*ruling.spans, *ruling.weighed, *ruling.spared])


def _check_storable(record: Record) -> None:
    if record.meta:
        list(storable.levels(record.meta))  # it refuses what is too deep
    try:
        data = _encode(record)
    except UnicodeEncodeError:
        raise InputError(
            "The record holds half of a surrogate pair, such as an emoji cut in two. Remove it."
        ) from None
    if storable.holds_nul(data):
        raise InputError(
            "The record holds a NUL character, which cannot be stored. Remove it, or name the "
            "encoding if the file is UTF-16."
        )


def _check_annotations(record: Record) -> None:
    for name, count in Counter(work.annotator for work in record.annotations).items():
        _check_name("annotator", name, limits.ANNOTATOR_LENGTH)
        if count > 1:
            raise InputError(f"“{name}” has {count} annotations of this document. Keep one.")
    for work in record.annotations:
        _check_spans(record.text, work.spans)
        _check_spans(record.text, work.dismissed)


def _check_spans(text: str, spans: Sequence[Span]) -> None:
    if len(spans) > limits.SPANS:
        raise InputError(f"The document has more than the limit of {limits.SPANS:,} spans.")
    for span in spans:
        check_inside(text, span)
    for label in dict.fromkeys([span.label for span in spans]):
        if label:
            _check_name("label", label, limits.LABEL_LENGTH)


def _check_name(what: str, name: str, limit: int) -> None:
    _check_length(what, name, limit)
    if not name.strip() or not storable.is_one_line(name):
        raise InputError(
            f"The {what} {name!r} is blank, or holds a tab, a line break or a control character."
        )


def _check_length(what: str, value: str, limit: int) -> None:
    if len(value) > limit:
        raise InputError(
            f"The {what} “{shorten(value, 30)}” has {len(value):,} characters, and the limit is "
            f"{limit:,}."
        )


def _check_tokens(record: Record) -> None:
    text, tokens, sentences = record.text, record.tokens or (), record.sentences or ()
    _check_ranges("token", tokens, text)
    _check_ranges("sentence", sentences, text)
    if record.forms is not None and len(record.forms) != len(tokens):
        raise InputError(f"There are {len(record.forms)} forms for {len(tokens)} tokens.")
    if tokens and len(sentences) > 1:
        index = TokenIndex(tokens)
        for start, _ in sentences:
            first, after = index.touching(start, start)
            if first < after:
                raise InputError(f"The sentence that starts at {start} cuts a token in two.")


def _check_ranges(what: str, ranges: Sequence[Offsets], text: str) -> None:
    reach = 0
    for start, end in ranges:
        if not reach <= start < end:
            raise InputError(
                f"The {what} from {start} to {end} is empty, out of order or overlaps the last."
            )
        reach = end
    if reach > len(text):
        raise InputError(
            f"A {what} ends at {reach}, past the text, which has {len(text)} characters."
        )
