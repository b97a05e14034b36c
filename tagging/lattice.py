"""Viterbi and forward-backward over many sentences at once.

All scores are logarithms, and -inf forbids. `emissions` has a row for each token, the sentences
end to end, and a column for each tag. `transitions[a, b]` scores tag b after tag a; its extra last
row and column stand for a sentence's start and end. Memory grows as tokens times tags.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagging.schemes import Chunk

Floats = NDArray[np.float64]
Weights = NDArray[np.float32]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Sums are taken over probabilities, where a step is one matrix product. So that none rounds to
# zero, a score further than this below its token's best counts as this far below.
WIDEST_GAP = 200.0
# Viterbi tries every pair of tags up to this many tags, and prunes beyond.
FEW_TAGS = 64


class TagSet:
    """The numbered tags of some labels: O, then B- and I- of each. Token tags are the labels."""

    def __init__(self, labels: Sequence[str], *, token_tags: bool = False) -> None:
        self.labels = list(labels)
        self.token_tags = token_tags
        prefixed = [f"{prefix}-{label}" for label in labels for prefix in "BI"]
        self.names = self.labels if token_tags else ["O", *prefixed]
        # The tag that opens each label; the one that continues it is the next.
        self.opening = {label: at if token_tags else 2 * at + 1 for at, label in enumerate(labels)}

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def legal(self) -> Floats:
        """0 for each legal transition and -inf for the others. Add it to a model's own scores."""
        legal = np.zeros((len(self) + 1, len(self) + 1))
        if not self.token_tags:
            inside = np.arange(2, len(self), 2)
            legal[:, inside] = -np.inf
            legal[inside, inside] = legal[inside - 1, inside] = 0
        return legal

    def chunks(self, tags: Ints) -> list[Chunk]:
        """The entities in legal tags, which may be those of many sentences end to end."""
        starts, ends = self.extents(tags)
        return list(map(Chunk, starts.tolist(), ends.tolist(), self.labels_of(tags[starts])))

    def labels_of(self, openings: Ints) -> list[str]:
        return list(np.array(self.labels, object)[openings if self.token_tags else openings // 2])

    def extents(self, tags: Ints) -> tuple[Ints, Ints]:
        """Each chunk's first token, and the one after its last."""
        if self.token_tags:
            return np.arange(len(tags)), np.arange(len(tags)) + 1
        opens = tags % 2 == 1
        edges = np.append(np.flatnonzero(opens | (tags == 0)), len(tags))
        return edges[:-1][opens[edges[:-1]]], edges[1:][opens[edges[:-1]]]


@dataclass(frozen=True)
class Posterior:
    """What forward-backward finds. Tokens and sentences are in the order given."""

    log_totals: Floats  # for each sentence, the log of the sum over its tag sequences
    marginals: Floats  # tokens x tags
    counts: Floats  # how often each transition is expected, shaped like `transitions`
    _moves: Floats
    _ahead: Floats  # the weight of all that follows from a tag at a token, its emission included
    _rows: Ints  # each token's row of `_ahead`
    _last: Mask  # whether each token ends its sentence

    def confidences(self, tagset: TagSet, tags: Ints) -> Floats:
        """The probability of each of `tagset.chunks(tags)`: its label and both edges at once."""
        starts, ends = tagset.extents(tags)
        chances = self.marginals[starts, tags[starts]]
        if not tagset.token_tags and len(starts):
            inner = np.flatnonzero((tags > 0) & (tags % 2 == 0))
            owners = np.searchsorted(starts, inner) - 1
            np.multiply.at(chances, owners, self._follows(inner, tags[inner - 1], tags[inner]))
            within = ~self._last[ends - 1]
            after = ends[within]
            chances[within] *= 1 - self._follows(after, tags[after - 1], tags[starts[within]] + 1)
        return np.clip(chances, 0, 1)

    def _follows(self, tokens: Ints, previous: Ints, tags: Ints) -> Floats:
        """The probability of tags at tokens, given the tags before them."""
        weights = self._moves[previous] * self._ahead[self._rows[tokens]]
        total = np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
        chances: Floats = weights[np.arange(len(tokens)), tags] / total
        return chances


class Lattice:
    """Sentences of the given lengths, laid out so that one step through time serves them all.

    `allowed`, where it is taken, is a tokens x tags mask. Each sentence must keep one legal path.
    """

    def __init__(self, lengths: ArrayLike) -> None:
        self.lengths: Ints = np.asarray(lengths, dtype=np.intp)
        ends = np.cumsum(self.lengths)
        self.firsts: Ints = (ends - self.lengths)[self.lengths > 0]
        self.lasts: Ints = ends[self.lengths > 0] - 1
        self.sentence_of: Ints = np.repeat(np.arange(len(ends)), self.lengths)
        times = np.arange(len(self.sentence_of)) - (ends - self.lengths)[self.sentence_of]
        # Rows go by time, the longest sentence first: those that go on are a prefix of each step.
        self._tokens = np.lexsort((-self.lengths[self.sentence_of], times))
        self._rows = np.empty_like(self._tokens)
        self._rows[self._tokens] = np.arange(len(times))
        edges = [0, *np.cumsum(np.bincount(times)).tolist()]
        self._steps = [
            (slice(before, before + end - start), slice(start, end))
            for (before, start), (_, end) in pairwise(pairwise(edges))
        ]
        self._opening = slice(0, len(self.firsts))
        self._closing = self._rows[self.lasts]

    def viterbi(self, emissions: Floats, transitions: Floats, allowed: Mask | None = None) -> Ints:
        """Each token's tag on its sentence's best path."""
        scores = self._arrange(emissions, allowed)
        moves = transitions[:-1, :-1]
        advance = _AllPairs(moves) if len(moves) <= FEW_TAGS else _LikelyPairs(moves)
        scores[self._opening] += transitions[-1, :-1]
        for before, now in self._steps:
            scores[now] += advance(scores[before])
        tags = np.empty(len(scores), dtype=np.intp)
        tags[self._closing] = (scores[self._closing] + transitions[:-1, -1]).argmax(axis=1)
        into = np.ascontiguousarray(moves.T)
        for before, now in reversed(self._steps):
            tags[before] = (scores[before] + into[tags[now]]).argmax(axis=1)
        return tags[self._rows]

    def posterior(
        self, emissions: Floats, transitions: Floats, allowed: Mask | None = None
    ) -> Posterior:
        """Forward-backward."""
        ahead = self._arrange(emissions, allowed)
        peaks = _exponentiate(ahead)
        weights = np.exp(transitions)
        moves = np.ascontiguousarray(weights[:-1, :-1])
        ahead[self._opening] *= weights[-1, :-1]
        ahead[self._closing] *= weights[:-1, -1]

        forward, scales, ones = ahead.copy(), np.empty(len(ahead)), np.ones(len(moves))
        scales[self._opening] = forward[self._opening] @ ones
        forward[self._opening] /= scales[self._opening, None]
        for before, now in self._steps:
            step = forward[now]
            step *= forward[before] @ moves
            scales[now] = total = step @ ones
            step /= total[:, None]

        ahead /= scales[:, None]
        backward = np.ones_like(ahead)
        for before, now in reversed(self._steps):
            ahead[before] *= np.matmul(ahead[now], moves.T, out=backward[before])
        counts, later = np.zeros_like(weights), slice(self._opening.stop, None)
        earlier = self._rows[self._tokens[later] - 1]
        counts[:-1, :-1] = moves * (forward.take(earlier, axis=0).T @ ahead[later])
        forward *= backward
        counts[-1, :-1] = forward[self._opening].sum(axis=0)
        counts[:-1, -1] = forward[self._closing].sum(axis=0)

        logs = (np.log(scales) + peaks)[self._rows]
        totals = np.bincount(self.sentence_of, logs, len(self.lengths)).astype(float)
        last = np.zeros(len(ahead), dtype=bool)
        last[self.lasts] = True
        marginals = forward.take(self._rows, axis=0)
        return Posterior(totals, marginals, counts, moves, ahead, self._rows, last)

    def path_scores(self, emissions: Floats, transitions: Floats, tags: Ints) -> Floats:
        """The score of each sentence's tags. Less `log_totals`, it is their log probability."""
        scores = emissions[np.arange(len(tags)), tags] + transitions[self.previous(tags), tags]
        scores[self.lasts] += transitions[tags[self.lasts], -1]
        return np.bincount(self.sentence_of, scores, len(self.lengths)).astype(float)

    def previous(self, tags: Ints) -> Ints:
        """The tag before each token: -1, the row of a sentence's start, where there is none."""
        previous = np.roll(tags, 1)
        previous[self.firsts] = -1
        return previous

    def _arrange(self, emissions: Floats, allowed: Mask | None) -> Floats:
        scores = emissions.take(self._tokens, axis=0).astype(float, copy=False)
        if allowed is not None:
            scores[~allowed.take(self._tokens, axis=0)] = -np.inf
        return scores


def _exponentiate(scores: Floats) -> Floats:
    """Turn scores, in place, into weights relative to each row's best, which is returned."""
    # NumPy is slow to reduce short rows.
    peaks: Floats = (np.asfortranarray(scores) if scores.shape[1] <= FEW_TAGS else scores).max(1)
    scores -= peaks[:, None]
    scores[(scores < -WIDEST_GAP) & (scores > -np.inf)] = -WIDEST_GAP
    np.exp(scores, out=scores)
    return peaks


class _AllPairs:
    """One step of Viterbi: the best score with which each tag can be entered."""

    def __init__(self, moves: Floats) -> None:
        self.moves = moves[:, :, None]

    def __call__(self, scores: Floats) -> Floats:
        best: Floats = (np.ascontiguousarray(scores.T)[:, None, :] + self.moves).max(axis=0)
        return best.T


class _LikelyPairs:
    """The same step, exactly, without the pairs that cannot win.

    A tag that few may precede, as I- does, looks at only those. For the others, a previous tag is
    dropped when its best move would still lose to another's worst.
    """

    def __init__(self, moves: Floats) -> None:
        legal = np.isfinite(moves)
        self.open, self.narrow = np.flatnonzero(legal.all(0)), np.flatnonzero(~legal.all(0))
        self.open_moves = np.ascontiguousarray(moves[:, self.open])
        self.best = self.open_moves.max(axis=1, initial=-np.inf)
        self.worst = self.open_moves.min(axis=1, initial=np.inf)
        width = legal[:, self.narrow].sum(axis=0).max(initial=1)
        self.sources = np.argsort(~legal[:, self.narrow], axis=0, kind="stable")[:width]
        self.narrow_moves = moves[self.sources, self.narrow]

    def __call__(self, scores: Floats) -> Floats:
        entered = np.full_like(scores, -np.inf)
        entered[:, self.narrow] = (scores[:, self.sources] + self.narrow_moves).max(axis=1)
        if len(self.open):
            floor = (scores + self.worst).max(axis=1, keepdims=True)
            kept = scores + self.best >= floor
            for row, tags in enumerate(map(np.flatnonzero, kept)):
                tried = scores[row, tags, None] + self.open_moves[tags]
                entered[row, self.open] = tried.max(axis=0)
        return entered
