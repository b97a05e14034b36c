"""The CRF, with a frozen pretrained encoder's vectors beside its sparse features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import torch

from tagging.errors import InputError
from tagging.lattice import Floats, Lattice, Weights
from tagging.records import Record
from tagging.taggers.base import Progress
from tagging.taggers.crf import CrfTagger
from tagging.taggers.objective import Block, units
from tagging.taggers.sentences import Lessons, Sentences
from tagging.taggers.settings import Settings
from tagging.taggers.vectors import Vectors, encoder_named

ENGLISH_MODEL = "FacebookAI/roberta-base"
MULTILINGUAL_MODEL = "FacebookAI/xlm-roberta-base"
# Frequent in English, and in no other widely written language.
ENGLISH_WORDS = frozenset(
    {"the", "and", "of", "with", "that", "this", "you", "it", "from", "have", "not", "were"}
)
SPREAD = 0.12  # of each dimension, beside sparse features that are 0 or 1
NEIGHBOUR_SHARE = 0.35  # of that spread, for the vectors of the words on either side
ROWS = 128  # widened to single precision at once: few enough to stay in the processor's cache


class Dense:
    """Vectors as a CRF's inputs, centred and scaled. Half precision saves their memory.

    The weights are dimensions x (three times tags): for the word itself, for the word after it,
    and for the word before it. So one pass over the vectors serves all three.
    """

    def __init__(self, vectors: Vectors, lattice: Lattice, centre: Weights, scale: Weights) -> None:
        self._vectors, self._lattice = vectors, lattice
        self._centre, self._scale = centre, scale[:, None]

    def scores(self, weights: Weights) -> Weights:
        scaled = weights * self._scale
        product = np.concatenate([rows @ scaled for _, rows in _widened(self._vectors)])
        own, onward, back = np.hsplit(product - self._centre @ scaled, 3)
        return np.asarray(own + self._passed(onward, 1) + self._passed(back, -1))

    def gradient(self, errors: Weights) -> Weights:
        errors = np.hstack([errors, self._passed(errors, -1), self._passed(errors, 1)])
        gradient: Weights = np.outer(errors.sum(axis=0), -self._centre)
        for place, rows in _widened(self._vectors):
            gradient += errors[place].T @ rows
        return gradient.T * self._scale

    def _passed(self, rows: Weights, step: int) -> Weights:
        """Each token's row, handed to the next token of its sentence or to the previous one."""
        passed = np.roll(rows, step, axis=0) * NEIGHBOUR_SHARE
        passed[self._lattice.firsts if step > 0 else self._lattice.lasts] = 0
        return passed


def _widened(vectors: Vectors) -> Iterator[tuple[slice, Weights]]:
    halves = torch.from_numpy(vectors)  # torch converts them many times faster than NumPy
    for start in range(0, len(vectors), ROWS):
        yield slice(start, start + ROWS), halves[start : start + ROWS].float().numpy()


@dataclass(kw_only=True, eq=False, repr=False)
class EncoderTagger(CrfTagger):
    model: str
    fingerprint: str
    centre: Weights
    scale: Weights
    dense_weights: Weights  # as Dense takes them

    l2: ClassVar[float] = 0.25
    most_tokens: ClassVar[int] = 8000

    @classmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        lessons = Lessons.of(records, settings)
        model = settings.model or default_model(lessons.sentences.words)
        encoder = encoder_named(model)
        vectors = encoder.vectors(lessons.sentences, settings.cache, lambda p: progress(0.8 * p))
        sample = vectors[:: 1 + len(vectors) // 10_000].astype(np.float32)
        centre, scale = sample.mean(axis=0), SPREAD / np.maximum(sample.std(axis=0), 0.01)
        weights = np.zeros((encoder.width, 3 * len(lessons.tagset)), np.float32)
        cases = np.full(weights.size, len(vectors) * SPREAD**2)
        inputs = Dense(vectors, lessons.sentences.lattice, centre, scale)
        dense = Block(inputs, weights, np.arange(weights.size), units(cases))
        return cls(
            settings=settings,
            model=model,
            fingerprint=encoder.fingerprint,
            centre=centre,
            scale=scale,
            dense_weights=weights,
            **cls._fit(lessons, [dense], lambda share: progress(0.8 + 0.2 * share)),
        )

    def emissions(self, sentences: Sentences) -> Floats:
        encoder = encoder_named(self.settings.model or self.model)
        if encoder.fingerprint != self.fingerprint:
            raise InputError(
                f"The model “{self.settings.model or self.model}” is not the one that this tagger "
                "learned with: its weights differ. Train the tagger again."
            )
        vectors = encoder.vectors(sentences, self.settings.cache)
        dense = Dense(vectors, sentences.lattice, self.centre, self.scale)
        return super().emissions(sentences) + dense.scores(self.dense_weights)


def default_model(words: Sequence[str]) -> str:
    """The multilingual encoder reads English too, so it gets whatever is not plainly English."""
    letters = [word.lower() for word in words if word.isalpha()]
    english = sum(word in ENGLISH_WORDS for word in letters)
    foreign = sum(not word.isascii() for word in letters)
    plainly = english > 0.04 * len(letters) and foreign < 0.02 * len(letters)
    return ENGLISH_MODEL if plainly else MULTILINGUAL_MODEL
