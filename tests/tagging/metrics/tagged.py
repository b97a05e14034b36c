"""Small records written as tags: the words are w0, w1 and so on."""

from tagging.records import Record, Work
from tagging.schemes import SCHEMES, decode
from tagging.spans import Span


def spans(tags):
    return [Span(3 * start, 3 * end - 1, label) for start, end, label in decode(tags.split())]


def record(gold, **fields):
    places = range(len(gold.split()))
    text = " ".join(f"w{at % 10}" for at in places)
    tokens = [(3 * at, 3 * at + 2) for at in places]
    return Record(**{"text": text, "tokens": tokens, "spans": spans(gold), **fields})


def annotated(**tags):
    works = [Work(name, spans(each)) for name, each in tags.items()]
    return record(next(iter(tags.values())), spans=None, annotations=works)


def random_tags(rng, length):
    tags = rng.choices(["O", "O", "O", "B-A", "I-A", "B-B"], k=length)
    return " ".join(SCHEMES["bio"].encode(decode(tags), length))
