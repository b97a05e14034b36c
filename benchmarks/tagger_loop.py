"""The edits of a simulated annotator who corrects suggestions for 1,000 sentences of ncbi-disease.

The tagger learns again after every 50. Each add, removal, relabel or resize is one edit, and from
scratch each gold span is one. The argument names the tagger: encoder, unless another is given.
"""

import random
import sys
from collections.abc import Sequence
from statistics import fmean

from benchmarks.tagger_corpora import SETTINGS, corpus, percent
from tagging.metrics.matching import match
from tagging.selection import by_uncertainty
from tagging.spans import Span
from tagging.taggers import learn

SENTENCES, ROUND = 1000, 50
SEEDS = (0, 1, 2)


def edits(gold: Sequence[Span], suggested: Sequence[Span]) -> int:
    """With one label, each suggestion that overlaps gold is resized, and the rest come or go."""
    return sum(max(map(len, difference)) for difference in match(gold, suggested)[1])


def annotate(name: str, uncertain: bool, seed: int) -> tuple[int, int, int, float]:
    """The edits, the edits from scratch, the tokens read, and the last tagger's test F1."""
    train, test = corpus("ncbi-disease")
    waiting = random.Random(seed).sample(train, len(train))
    done, suggested, made = [], [[]] * ROUND, 0
    while len(done) < SENTENCES:
        batch, waiting = waiting[:ROUND], waiting[ROUND:]
        made += sum(map(edits, (record.spans for record in batch), suggested))
        done += batch
        tagger = learn(name, done, SETTINGS)
        if uncertain:
            waiting = [waiting[at] for at in by_uncertainty(waiting, tagger, seed)]
        suggested = tagger.tag(waiting[:ROUND])
    spans, tokens = (sum(len(getattr(each, part)) for each in done) for part in ("spans", "tokens"))
    return made, spans, tokens, percent(test, tagger.tag(test))


def main(name: str = "encoder") -> None:
    for order in ("random", "uncertainty"):
        runs = [annotate(name, order == "uncertainty", seed) for seed in SEEDS]
        made, scratch, tokens, f1 = map(fmean, zip(*runs, strict=True))
        print(
            f"{order}: {made:.0f} edits for {scratch:.0f} from scratch ({made / scratch:.0%}), "
            f"{tokens:.0f} tokens read, then test F1 {f1:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
