"""What training could learn about the test set: shared groups, texts, times and entities."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np

from tagging.dates import instant
from tagging.records import Record
from tagging.similarity import Signatures
from tagging.splits import DEV, TEST, TRAIN
from tagging.text.normalization import normalize

# Of two copies, the one in the split that comes first here is the one to leave out.
SPLITS = (TRAIN, DEV, TEST)
EXAMPLES = 100


def leakage(records: Iterable[Record]) -> dict[str, Any]:
    """The report, from one pass over the records. It keeps no text but entities.

    Documents with no split count as train, since taggers learn from them, and held ones not at
    all. A record with no id is named by its position, from 0.
    """
    survey = _Survey()
    for position, record in enumerate(records):
        if (split := record.split or TRAIN) in SPLITS:
            survey.add(position if record.id is None else record.id, split, record)
    copies = survey.copies()
    shared = [
        {"group": group, "splits": dict(counts)}
        for group, counts in survey.groups.items()
        if len(counts) > 1
    ]
    return {
        "documents": {split: survey.splits.count(split) for split in SPLITS},
        "groups": _listed(shared),
        "duplicates": _listed([copy for copy in copies if copy["exact"]]),
        "near_duplicates": _listed([copy for copy in copies if not copy["exact"]]),
        "leave_out": survey.to_leave_out({copy["id"] for copy in copies}),
        "time": survey.overlap_in_time(),
        "entities": survey.entities_seen(),
    }


def _listed(found: list[dict[str, Any]]) -> dict[str, Any]:
    return {"count": len(found), "examples": found[:EXAMPLES]}


def _folded(text: str) -> str:
    if not text.isascii():
        text = normalize(text, ("invisible", "nfkc", "quotes", "dashes")).text
    return " ".join(text.casefold().split())


class _Survey:
    def __init__(self) -> None:
        self.ids: list[str | int] = []
        self.splits: list[str] = []
        self.group_of: list[str] = []
        self.digests: list[bytes] = []
        self.signatures = Signatures()
        self.groups: dict[str, Counter[str]] = defaultdict(Counter)
        self.times: dict[str, Counter[str]] = defaultdict(Counter)
        self.entities: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, id: str | int, split: str, record: Record) -> None:
        folded = _folded(record.text)
        self.ids.append(id)
        self.splits.append(split)
        self.group_of.append(record.group)
        self.digests.append(blake2b(folded.encode(), digest_size=12).digest())
        self.signatures.add(folded)
        if record.group:
            self.groups[record.group][split] += 1
        if record.time:
            self.times[split][record.time] += 1
        for span in record.spans or ():
            if span.label and not span.unknown:
                self.entities[split][record.text[span.start : span.end], span.label] += 1

    def copies(self) -> list[dict[str, Any]]:
        """Each document that has a copy, exact or near, in a split that comes after its own."""
        rank = np.array([SPLITS.index(split) for split in self.splits])
        found: dict[int, tuple[int, float]] = {}
        for level in range(len(SPLITS) - 1):
            asked, among = np.flatnonzero(rank == level), np.flatnonzero(rank > level)
            for row, other, alike in self.signatures.matches(asked, among):
                found[row] = other, alike
            row_of = {self.digests[row]: row for row in among.tolist()}
            for row in asked.tolist():
                if self.digests[row] in row_of:
                    found[row] = row_of[self.digests[row]], 1.0
        return [
            {
                "id": self.ids[row],
                "split": self.splits[row],
                "other": self.ids[other],
                "other_split": self.splits[other],
                "exact": self.digests[row] == self.digests[other],
                "similarity": round(alike, 2),
            }
            for row, (other, alike) in sorted(found.items())
        ]

    def to_leave_out(self, copies: set[str | int]) -> list[str | int]:
        """The copies, and each document whose group is also in a split after its own."""
        last = {group: max(counts, key=SPLITS.index) for group, counts in self.groups.items()}
        return [
            id
            for id, split, group in zip(self.ids, self.splits, self.group_of, strict=True)
            if id in copies or last.get(group, split) != split
        ]

    def overlap_in_time(self) -> dict[str, Any]:
        """Each split's period, and how many training documents are later than test's first."""
        periods = {
            split: {"first": min(times, key=instant), "last": max(times, key=instant)}
            for split in SPLITS
            if (times := self.times[split])
        }
        late = None
        if TRAIN in periods and TEST in periods:
            opens = instant(periods[TEST]["first"])
            late = sum(count for time, count in self.times[TRAIN].items() if instant(time) > opens)
        return {"periods": periods, "train_after_test_starts": late}

    def entities_seen(self) -> dict[str, Any]:
        """How many test spans have the very words of a training span, whatever its label."""
        known = {words for words, _ in self.entities[TRAIN]}
        total: Counter[str] = Counter()
        seen: Counter[str] = Counter()
        for (words, label), count in self.entities[TEST].items():
            total[label] += count
            seen[label] += count * (words in known)
        labels = {label: _share(seen[label], total[label]) for label in sorted(total)}
        return _share(seen.total(), total.total()) | {"labels": labels}


def _share(seen: int, total: int) -> dict[str, Any]:
    return {"test": total, "seen": seen, "share": seen / total if total else None}
