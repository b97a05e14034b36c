"""The shapes of project that are timed, and the invented documents that fill them."""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

Line = dict[str, Any]  # of a JSONL file


class Shape(NamedTuple):
    documents: int = 10_000  # unless another number is asked for
    seed: int = 2000  # documents that are imported; SQL copies them to the size
    words: int = 60  # in each
    labels: int = 4
    annotators: int = 2  # of whom two take each document
    pilot: int = 0  # documents at the start of the seed, which all the annotators take
    token_tags: bool = False
    refused: str = ""  # a part of a request that such a project rightly refuses


SHAPES = {
    "short": Shape(),
    "huge": Shape(documents=20, seed=20, words=100_000, refused="$newest_import/undo"),
    "labels": Shape(labels=300),
    "annotators": Shape(annotators=50, pilot=100),
    "tokens": Shape(documents=50_000, words=20, labels=17, token_tags=True, refused="split-token"),
}

RARE = "zeppelin"  # in every 100th document
NAMES = 500  # of things to mark
# What has become of each ten documents. A "begun" one has the first of its two annotations.
FATES = [
    *("disputed", "decided", "agreed", "untouched", "begun"),
    *("agreed", "suggested", "imported", "agreed", "suggested"),
]


def label(number: int) -> str:
    return f"L{number}"


def annotator(number: int) -> str:
    return f"annotator-{number}"


def fate(number: int) -> str:
    return FATES[number % len(FATES)]


def with_gold(shape: Shape, count: int) -> Iterator[Line]:
    """Words fall off in frequency as in real text, and one in twelve is a name."""
    chance = Random(1)
    letters = "etaoinshrdlucmwfgyp"
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        chosen = chance.choices(words, cum_weights=weights, k=shape.words)
        if number % 100 == 0:
            chosen[3] = RARE
        spans, at = [], 0
        for place, word in enumerate(chosen):
            if is_name := place % 12 == 6:
                which = chance.randrange(NAMES)
                word = chosen[place] = f"{words[-which].title()}ia"
            if is_name or shape.token_tags:
                name = label((which if is_name else sum(word.encode())) % shape.labels)
                spans.append({"start": at, "end": at + len(word), "label": name})
            elif place % 20 == 19:
                chosen[place] += "."
            at += len(chosen[place]) + 1
        yield {
            "id": str(number),
            "text": " ".join(chosen),
            "group": f"claim-{number // 3}",
            "meta": {"via": "phone"},
            "token_tags": shape.token_tags,
            "spans": spans,
        }


def with_work(shape: Shape, count: int) -> Iterator[Line]:
    """The same documents, halfway through a project."""
    chance = Random(2)
    for number, line in enumerate(with_gold(shape, count)):
        state = fate(number)
        if state == "imported":
            line["spans"][0]["unknown"] = number % 100 == FATES.index(state)
            if number % 30 == FATES.index(state):  # a slip, to be suspected
                line["spans"][-1]["label"] = label(chance.randrange(shape.labels))
            yield line
            continue
        gold = line.pop("spans")
        wanted = shape.annotators if number < shape.pilot else 2
        work = [
            {"annotator": annotator(each), "spans": gold, "seconds": chance.uniform(5, 60)}
            for each in sorted(chance.sample(range(shape.annotators), wanted))
        ]
        if state in ("disputed", "decided"):
            for each in chance.sample(work, wanted // 2):
                each["spans"] = _misread(shape, gold, chance)
        if number % 200 < len(FATES):
            work[0]["note"] = "The scan is hard to read."
            work[0]["state"] = "skipped" if state == "begun" else "submitted"
        if state == "suggested":
            line["suggestions"] = gold
        done = {"untouched": 0, "suggested": 0, "begun": 1}.get(state, wanted)
        yield line | {"wanted": wanted, "annotations": work[:done]}


def _misread(shape: Shape, gold: list[Line], chance: Random) -> list[Line]:
    """One span in ten, and at least one, gets the wrong label or is missed."""
    spans = list(gold)
    for at in sorted(chance.sample(range(len(gold)), max(1, len(gold) // 10)), reverse=True):
        if shape.token_tags or chance.random() < 0.5:
            wrong = int(gold[at]["label"][1:]) + chance.randrange(1, shape.labels)
            spans[at] = gold[at] | {"label": label(wrong % shape.labels)}
        else:
            del spans[at]
    return spans


def write(lines: Iterable[Line], path: Path) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
