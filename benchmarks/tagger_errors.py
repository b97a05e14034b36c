"""How many of the first suspected errors are real, with 5% of ncbi-disease's gold spans spoiled.

Only a planted error counts as real, although the corpus has mistakes of its own.
"""

import random

from msgspec.structs import replace

from benchmarks.tagger_corpora import SETTINGS, corpus
from tagging.alignment import TokenIndex
from tagging.crosscheck import suspects
from tagging.records import Record
from tagging.spans import Span, overlaps
from tagging.taggers import TAGGERS

SHARE = 0.05


def spoil(record: Record, chance: random.Random) -> tuple[Record, list[Span]]:
    """The record with some spans dropped or moved by a token at one edge, and the true spans."""
    spans, spoiled, tokens = list(record.spans or ()), [], record.tokens or []
    for span in [span for span in spans if chance.random() < SHARE]:
        spans.remove(span)
        spoiled.append(span)
        first, after = TokenIndex(tokens).touching(span.start, span.end)
        edges = (first - 1, after), (first + 1, after), (first, after - 1), (first, after + 1)
        moved = [
            Span(tokens[a][0], tokens[b - 1][1], span.label)
            for a, b in edges
            if 0 <= a < b <= len(tokens)
        ]
        moved = [each for each in moved if not any(overlaps(each, other) for other in spans)]
        if moved and chance.random() < 0.5:
            spans.append(chance.choice(moved))
    return replace(record, spans=sorted(spans)), spoiled


def main() -> None:
    chance = random.Random(0)
    records, spoiled = zip(
        *(spoil(each, chance) for each in corpus("ncbi-disease")[0]), strict=True
    )
    print(f"{sum(map(len, spoiled))} spans spoiled")
    for name in ("crf", "encoder"):
        if TAGGERS[name].available:
            found = suspects(records, name, SETTINGS)
            real = [any(overlaps(each, span) for span in spoiled[each.record]) for each in found]
            print(f"{name}: {sum(real[:100])} real of the first 100, {sum(real)} of {len(real)}")


if __name__ == "__main__":
    main()
