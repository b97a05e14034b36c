"""Small records for taggers to learn from, written with their spans in place: [Oslo|LOC]."""

import re
from itertools import cycle, product

from msgspec.structs import replace

from tagging.records import Record
from tagging.spans import Span
from tagging.text.segmentation import Segmenter

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SEGMENTER = Segmenter()
MARK = re.compile(r"\[([^|\]]+)\|([^\]]+)\]")


def note(marked, **fields):
    """The label ? is gold unknown."""
    spans = []
    for mark in MARK.finditer(marked):
        start, unknown = len(MARK.sub(r"\1", marked[: mark.start()])), mark[2] == "?"
        spans.append(Span(start, start + len(mark[1]), None if unknown else mark[2], unknown))
    return replace(SEGMENTER.record(Record(text=MARK.sub(r"\1", marked), spans=spans)), **fields)


def marked(tagger, text):
    for span in reversed(tagger.tag_text(text)):
        text = f"{text[: span.start]}[{text[span.start : span.end]}|{span.label}]{text[span.end :]}"
    return text


PEOPLE = ["Ada Berg", "Mira", "Bo Lind", "Ines"]
PLACES = ["Oslo", "Port Vila", "Riga"]
FRAMES = cycle(["[{}|PER] flew to [{}|LOC] today.", "😀 We met [{}|PER] in [{}|LOC] again."])
TRIPS = [note(next(FRAMES).format(*pair)) for pair in product(PEOPLE, PLACES) for _ in range(2)]
