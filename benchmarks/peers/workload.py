"""The documents that every tool is given: made-up prose with spans, from a seed."""

from functools import cache
from random import Random
from typing import NamedTuple

NAMES = {
    "PER": "Ines Duarte, Karl Voss, Yuki Mori, Amara Diallo, Noor Aziz, Petra, Moreno, Walsh",
    "ORG": "Redwood Mutual, Lumen, Coastal Rail, Vantor, Orbital, Summit Foods, Tenants Guild",
    "LOC": "Porto, Mombasa, Kuala Lumpur, Riga, Santo Domingo, Osaka, Hong Kong, Quito",
    "DATE": "Tuesday, last April, July 2018, next winter, Sunday, late 2022, January",
}
LABELS = list(NAMES)
PROSE = """
    a an the and or but of to in on at by for with from as is was had would its their who which
    committee residents figures harbour proposal spending minister hospital network farmers
    customers railway opened delayed approved reported warned offered raised between through
    against another recent national several higher small annual housing weather traffic lawyers
    survey demand supply costs staff plant region month week order claim share vote deal more
"""
SOUGHT = "gondola"  # in one short document of a hundred
UNMARKED = 8  # words at the start of each document, left for the browser to mark


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Document(NamedTuple):
    text: str
    spans: list[Span]


class Shape(NamedTuple):
    documents: int
    words: int
    spans: int


SHAPES = {
    "short": Shape(10_000, 60, 5),
    "medium": Shape(1, 2_000, 200),
    "long": Shape(1, 20_000, 2_000),
}


@cache
def documents(shape: str) -> list[Document]:
    random, size = Random(shape), SHAPES[shape]
    return [_document(random, size, sought=n % 100 == 99) for n in range(size.documents)]


def _document(random: Random, shape: Shape, *, sought: bool) -> Document:
    words = random.choices(PROSE.split(), k=shape.words)
    if sought:
        words[3] = SOUGHT
    places = random.sample(range(UNMARKED, shape.words, 2), shape.spans)  # so that none touch
    labels = {place: random.choice(LABELS) for place in places}
    for place, label in labels.items():
        words[place] = random.choice(NAMES[label].split(", "))

    gaps, first, sentences = [" "] * len(words), 0, 0
    while first < len(words):
        words[first] = words[first][0].upper() + words[first][1:]
        first, sentences = min(first + random.randint(9, 20), len(words)), sentences + 1
        gaps[first - 1] = ". " if sentences % 8 else ".\n"

    spans, start = [], 0
    for place, (word, gap) in enumerate(zip(words, gaps, strict=True)):
        if place in labels:
            spans.append(Span(start, start + len(word), labels[place]))
        start += len(word) + len(gap)
    return Document("".join(map(str.__add__, words, gaps)).rstrip(), spans)
