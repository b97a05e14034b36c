"""Each tagger's accuracy on the test sets with default settings, beside its peers.

Name the parts to run, or none for all: whole, few, hub, long.
Needs the dev, neural and spacy extras.
"""

import random
import sys
from statistics import fmean

from benchmarks.tagger_corpora import ENTITIES, FILES, SETTINGS, corpus, percent
from benchmarks.tagger_peers import BlankSpacy, Crfsuite
from tagging.records import Record
from tagging.spans import Span
from tagging.taggers import learn
from tagging.text.segmentation import Segmenter

SEEDS = (0, 1, 2)
HUB = {"model": "dslim/bert-base-NER"}


def row(title: str, figures: list[float]) -> None:
    print(f"{title:28}", *(f"{figure:12.1f}" for figure in figures), flush=True)


def whole() -> None:
    print(f"{'All the training data':28}", *(f"{name:>12}" for name in FILES))
    corpora = [corpus(name) for name in FILES]
    for title, lean in (("python-crfsuite, lean", True), ("python-crfsuite, usual", False)):
        row(title, [percent(test, Crfsuite(train, lean=lean).tag(test)) for train, test in corpora])
    for name in ("rules", "frequent", "hmm", "crf", "encoder", "bilstm"):
        row(
            name, [percent(test, learn(name, train, SETTINGS).tag(test)) for train, test in corpora]
        )


def few() -> None:
    print(f"{'Mean of three samples':28}", *(f"{name:>12}" for name in ENTITIES))
    for title, size, fit in (
        ("crf", 200, lambda train, _: learn("crf", train)),
        ("encoder", 200, lambda train, _: learn("encoder", train, SETTINGS)),
        ("blank spaCy", 1000, BlankSpacy),
    ):
        means = [
            fmean(
                percent(test, fit(random.Random(seed).sample(train, size), seed).tag(test))
                for seed in SEEDS
            )
            for train, test in map(corpus, ENTITIES)
        ]
        row(f"{title}, {size} sentences", means)


def hub() -> None:
    from transformers import pipeline

    tagger = learn("hub", [], HUB)
    theirs = pipeline("token-classification", **HUB, aggregation_strategy="first")
    texts = [record.text for record in random.Random(0).sample(corpus("uner-en-ewt")[1], 500)]
    ours = tagger.tag([Segmenter().record(Record(text=text)) for text in texts])
    same = sum(
        [(span.start, span.end, span.label) for span in spans]
        == [(each["start"], each["end"], each["entity_group"]) for each in theirs(text)]
        for text, spans in zip(texts, ours, strict=True)
    )
    print(f"hub: {same} of {len(texts)} sentences as the pipeline, {sum(map(len, ours))} spans")


def long() -> None:
    """No two ways of cutting windows give quite the same spans, so both are scored against gold."""
    from transformers import pipeline

    text, gold = "", []
    for record in corpus("uner-en-ewt")[1][:400]:
        gold += [Span(len(text) + s.start, len(text) + s.end, s.label) for s in record.spans or ()]
        text += record.text + " "
    joined = [Segmenter().record(Record(text=text, spans=gold))]
    ours = learn("hub", [], {**HUB, "label_map": {"MISC": ""}}).tag(joined)
    peer = pipeline("token-classification", **HUB, aggregation_strategy="first", stride=128)
    theirs = [Span(each["start"], each["end"], each["entity_group"]) for each in peer(text)]
    theirs = [span for span in theirs if span.label != "MISC"]
    print(f"One text of {len(text):,} characters: F1 {percent(joined, ours):.1f} for hub,", end=" ")
    print(f"{percent(joined, [theirs]):.1f} for the pipeline with a stride of 128")


if __name__ == "__main__":
    parts = {"whole": whole, "few": few, "hub": hub, "long": long}
    for part in sys.argv[1:] or parts:
        parts[part]()
