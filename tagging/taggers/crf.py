"""A linear-chain conditional random field over word, affix, shape and neighbour features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from tagging.lattice import Floats, Weights
from tagging.lbfgs import minimize
from tagging.records import Record
from tagging.taggers.base import Progress
from tagging.taggers.chain import ChainTagger
from tagging.taggers.features import Features, Keys
from tagging.taggers.objective import Block, Objective, sparse_block
from tagging.taggers.sentences import Lessons, Sentences
from tagging.taggers.settings import Settings


@dataclass(kw_only=True, eq=False, repr=False)
class CrfTagger(ChainTagger):
    vocabulary: dict[str, list[str]]
    phrases: Keys
    weights: Weights  # features x tags

    l2: ClassVar[float] = 0.7
    steps: ClassVar[int] = 50

    @classmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        return cls(settings=settings, **cls._fit(Lessons.of(records, settings), [], progress))

    @classmethod
    def _fit(cls, lessons: Lessons, more: Sequence[Block], progress: Progress) -> dict[str, Any]:
        """The fields of a CRF. The weights of any more blocks are fitted in place, beside them."""
        features = Features.seen_in(lessons.sentences)
        sparse = sparse_block(features.design(lessons.sentences), lessons)
        objective = Objective(lessons, [sparse, *more], cls.l2)
        return {
            "labels": lessons.tagset.labels,
            "token_tags": lessons.tagset.token_tags,
            "transitions": objective.lay_out(
                minimize(objective, objective.size, cls.steps, progress)
            ),
            "vocabulary": features.vocabulary,
            "phrases": features.phrases,
            "weights": sparse.weights,
        }

    def emissions(self, sentences: Sentences) -> Floats:
        return self._features.design(sentences).scores(self.weights).astype(float)

    @cached_property
    def _features(self) -> Features:
        return Features(self.vocabulary, self.phrases)
