"""Splits by group and time, and where a document goes that arrives after them.

A group is as old as its first document, so a late document never changes its group's place.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from tagging.dates import instant
from tagging.errors import InputError

TRAIN, DEV, TEST, HELD = "train", "dev", "test", "held"


class Member(NamedTuple):
    """What splitting needs to know of a document."""

    key: Hashable  # its id, unique in the project, which also seeds its place
    group: str = ""
    time: str | None = None
    split: str = ""


@dataclass(slots=True)
class _Group:
    keys: list[Hashable] = field(default_factory=list)
    began: float | None = None
    splits: tuple[str, ...] = ()


def _groups(members: Iterable[Member]) -> dict[str, _Group]:
    groups: dict[str, _Group] = {}
    for key, name, time, split in members:
        group = groups.setdefault(f"group {name}" if name else f"document {key}", _Group())
        group.keys.append(key)
        if split and split not in group.splits:
            group.splits += (split,)
        if time:
            group.began = min(instant(time), math.inf if group.began is None else group.began)
    return groups


def check_shares(test: float, dev: float) -> None:
    if not (test >= 0 and dev >= 0 and test + dev < 1):
        raise InputError("The test and dev shares must be 0 or more, and together less than 1.")


def assign(
    members: Iterable[Member], *, test: float = 0.1, dev: float = 0.1, seed: int = 0
) -> dict[Hashable, str]:
    """Each document's split: the latest groups in test, those before them in dev.

    The shares are of documents, met as nearly as whole groups allow. Groups with no time count
    as the oldest; they, and groups that began together, are shuffled by the seed.
    """
    check_shares(test, dev)
    groups = _groups(members)
    wanted = [(split, share) for split, share in ((TEST, test), (DEV, dev)) if share]
    if len(groups) <= len(wanted):
        raise InputError(
            f"These splits need at least {len(wanted) + 1} groups or ungrouped documents, and "
            f"there are {len(groups)}."
        )

    def age(name: str) -> tuple[float, bytes]:
        began = groups[name].began
        return -math.inf if began is None else began, blake2b(f"{seed} {name}".encode()).digest()

    left = [groups[name].keys for name in sorted(groups, key=age)]
    total = sum(map(len, left))
    splits: dict[Hashable, str] = {}
    for position, (split, share) in enumerate(wanted):
        taken = left.pop()
        reserved = len(wanted) - position  # a group for each split still to fill
        while len(left) > reserved and len(taken) + len(left[-1]) / 2 < share * total:
            taken += left.pop()
        splits |= dict.fromkeys(taken, split)
    return splits | {key: TRAIN for keys in left for key in keys}


class Edges(NamedTuple):
    """Where the splits lie in time, which is all that placing a new group needs."""

    dev_from: float
    held_from: float
    by_time: bool  # no training group began after the first of test


def edges_of(members: Iterable[Member]) -> Edges | None:
    """None if there is no test set."""
    groups = _groups(member for member in members if member.split).values()
    if not any(TEST in group.splits for group in groups):
        return None
    began: dict[str, list[float]] = {TRAIN: [], DEV: [], TEST: []}
    for group in groups:
        if group.began is not None:
            began.setdefault(_followed(group.splits), []).append(group.began)
    held_from = min(began[TEST], default=math.inf)
    by_time = bool(began[TEST]) and max(began[TRAIN], default=-math.inf) <= held_from
    if began[TEST] and not by_time:
        held_from = math.nextafter(max(began[TEST]), math.inf)
    return Edges(min(began[DEV], default=math.inf), held_from, by_time)


def _followed(splits: Sequence[str]) -> str:
    """A group that a file spread over splits is followed to one that training never sees."""
    return next(split for split in (TEST, DEV, HELD, *splits) if split in splits)


class Frozen:
    """The splits that a project has, which only take new documents and never move one."""

    def __init__(self, edges: Edges | None) -> None:
        self._edges = edges
        self._split_of: dict[str, str] = {}

    def learn(self, members: Iterable[Member]) -> None:
        """Note where these documents' groups are. Only the groups of later arrivals matter."""
        for _, group, _, split in members:
            if group and split:
                self._split_of[group] = _followed([split, self._split_of.get(group) or split])

    def forget(self) -> None:
        """Drop all that was noted of groups."""
        self._split_of.clear()

    def place(self, arriving: Iterable[Member]) -> dict[Hashable, str]:
        """The split of each new document. Later calls remember these groups."""
        arriving = list(arriving)
        splits: dict[Hashable, str] = {}
        for group in _groups(arriving).values():
            splits |= dict.fromkeys(group.keys, self._for_new(group.began))
        for key, name, _, _ in arriving:
            if name:
                splits[key] = self._split_of.setdefault(name, splits[key])
        return splits

    def _for_new(self, began: float | None) -> str:
        """A new group never enters test, and enters training only if it is known to be older."""
        if self._edges is None:
            return ""
        dev_from, held_from, by_time = self._edges
        if began is None:
            return HELD if by_time else TRAIN
        if began >= held_from:
            return HELD
        return DEV if by_time and began > dev_from else TRAIN
