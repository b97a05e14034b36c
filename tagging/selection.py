"""What to label next: the records that a tagger is least sure of, and that are least alike."""

import heapq
import random
from collections import Counter
from collections.abc import Sequence
from math import fsum, log, sqrt

from tagging.records import Record
from tagging.splits import TRAIN
from tagging.taggers import Tagger

# A new version of the tagger orders the queue again before this many are labelled.
VARIED_HEAD = 200


def by_uncertainty(records: Sequence[Record], tagger: Tagger, seed: int = 0) -> list[int]:
    """The indexes of tokenized records, the most useful to label first.

    The tagger orders only records that it may be trained on. The others, test records among them,
    are spread through the order at random, so that they stay a fair sample.
    """
    trainable = [record.split in ("", TRAIN) for record in records]
    candidates = [at for at, free in enumerate(trainable) if free]
    chosen = iter(_most_useful([records[at] for at in candidates], tagger))
    shuffled = random.Random(seed).sample(range(len(records)), len(records))
    return [candidates[next(chosen)] if trainable[at] else at for at in shuffled]


def _most_useful(records: Sequence[Record], tagger: Tagger) -> list[int]:
    """Greedily, by doubt times the share of a record's words that no earlier choice has."""
    words = [set(map(str.casefold, record.words())) for record in records]
    spread = Counter(word for each in words for word in each)
    weights = {word: log(1 + len(records) / count) for word, count in spread.items()}
    # Total doubt would choose the longest records, and doubt for each token the shortest.
    worth = [
        doubt / sqrt(len(record.tokens or ()) or 1)
        for record, doubt in zip(records, tagger.doubts(records), strict=True)
    ]
    heap = [(-value, at) for at, value in enumerate(worth)]
    heapq.heapify(heap)
    order: list[int] = []
    covered: set[str] = set()
    while heap and len(order) < VARIED_HEAD:
        # A gain only falls, so one that still leads when it is brought up to date is the best.
        _, at = heapq.heappop(heap)
        fresh = fsum(weights[word] for word in words[at] - covered)
        whole = fsum(weights[word] for word in words[at])
        entry = (-worth[at] * fresh / (whole or 1), at)
        if heap and entry > heap[0]:
            heapq.heappush(heap, entry)
        else:
            order.append(at)
            covered |= words[at]
    return order + [at for _, at in sorted(heap)]
