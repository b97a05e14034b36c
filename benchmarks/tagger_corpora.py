"""The corpora of the tagger benchmarks, a sentence a record."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import gettempdir

from benchmarks import corpora
from tagging.alignment import Aligned
from tagging.metrics.scores import score
from tagging.records import Record
from tagging.spans import Span

# The two EWT corpora are trained on their dev files.
FILES = {
    "ncbi-disease": ("conll/train.tsv", "conll/test.tsv"),
    "wnut17": ("wnut17train.conll", "emerging.test.annotated"),
    "uner-en-ewt": ("en_ewt-ud-dev.iob2", "en_ewt-ud-test.iob2"),
    "ud-en-ewt": ("en_ewt-ud-dev.conllu", "en_ewt-ud-test.conllu"),
}
ENTITIES = ("ncbi-disease", "wnut17", "uner-en-ewt")
# Encoding is most of the work, so the benchmarks share their vectors.
SETTINGS = {"cache": Path(gettempdir(), "goldspan-benchmark-vectors")}


@cache
def corpus(name: str) -> tuple[list[Record], list[Record]]:
    """The training sentences and the test sentences."""
    train, test = (sentences(f"{name}/{file}") for file in FILES[name])
    return train, test


def sentences(file: str) -> list[Record]:
    found = []
    for record in corpora.records(file):
        aligned = Aligned(record, record.spans or ())
        for first, after in aligned.sentences:
            start, end = aligned.tokens[first][0], aligned.tokens[after - 1][1]
            inside = [span for span in record.spans or () if start <= span.start < end]
            sentence = Record(
                text=record.text[start:end],
                tokens=[(a - start, b - start) for a, b in aligned.tokens[first:after]],
                forms=record.forms and aligned.words[first:after],
                spans=[Span(span.start - start, span.end - start, span.label) for span in inside],
                token_tags=record.token_tags,
            )
            found.append(sentence)
    return found


def percent(test: Sequence[Record], predicted: Sequence[Sequence[Span]]) -> float:
    """Entity F1, or for token tags the accuracy."""
    report = score(zip(test, predicted, strict=True))
    return 100 * (report["tokens"]["accuracy"] if test[0].token_tags else report["entities"]["f1"])
