"""Word and character embeddings under a bidirectional LSTM, with a softmax for each token."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from tagging.lattice import Floats, Ints, Weights
from tagging.records import Record
from tagging.taggers.base import Progress
from tagging.taggers.chain import ChainTagger
from tagging.taggers.sentences import Lessons, Sentences, alike_in_length
from tagging.taggers.settings import Settings

WORD_SIZE, LETTER_SIZE, SPELLING_SIZE, STATE_SIZE = 64, 32, 128, 128
EDGE_LETTERS = 8  # of a longer word, so many are read at each end
PASSES = 15
FEWEST_STEPS = 120  # a small corpus gets more passes
BATCH_TOKENS = 300
LEARNING_RATE = 0.006
DROPOUT = 0.35
PADDING, NEW = 0, 1  # the numbers that come before those of the words or letters


class Network:
    def __init__(self, words: Sequence[str], letters: Sequence[str], tags: int) -> None:
        self._words = {word: at for at, word in enumerate(words, NEW + 1)}
        self._letters = {letter: at for at, letter in enumerate(letters, NEW + 1)}
        self.layers = nn.ModuleDict(
            {
                "words": nn.Embedding(len(words) + 2, WORD_SIZE),
                "letters": nn.Embedding(len(letters) + 2, LETTER_SIZE, padding_idx=PADDING),
                "spelling": nn.Linear(4 * LETTER_SIZE, SPELLING_SIZE),
                "onward": nn.LSTM(WORD_SIZE + SPELLING_SIZE, STATE_SIZE),
                "back": nn.LSTM(WORD_SIZE + SPELLING_SIZE, STATE_SIZE),
                "dropout": nn.Dropout(DROPOUT),
                "tags": nn.Linear(2 * STATE_SIZE, tags),
            }
        )
        nn.init.normal_(self.layers["words"].weight, std=0.1)

    def batches(self, sentences: Sentences, tokens: int) -> Iterator[tuple[Ints, tuple[Any, ...]]]:
        """Each batch's tokens, and the inputs for which `__call__` gives those tokens' rows."""
        words, types = sentences.types
        numbers = torch.tensor([self._words.get(word.lower(), NEW) for word in words])
        spelled = torch.tensor([self._spell(word) for word in words])
        lattice = sentences.lattice
        for batch in alike_in_length(sentences.lengths, tokens):
            lengths, times = lattice.lengths[batch], np.arange(sentences.lengths[batch[0]])[:, None]
            real = times < lengths
            places = lattice.firsts[batch] + times * real
            # Each sentence is reversed within its own length, so no state passes through padding.
            mirror = np.where(real, lengths - 1 - times, times)
            distinct, grid = np.unique(types[places], return_inverse=True)
            arrays = map(torch.from_numpy, (grid, mirror, real))
            yield places[real], (numbers[distinct], spelled[distinct], *arrays)

    def __call__(self, words: Any, letters: Any, grid: Any, mirror: Any, real: Any) -> Any:
        """The log probability of each tag. `grid` is time x sentence, and indexes `words`."""
        layers, columns = self.layers, torch.arange(grid.shape[1])
        runs = layers["letters"](letters).unfold(1, 4, 1).flatten(2)
        vectors = torch.cat([layers["words"](words), layers["spelling"](runs).max(1).values], 1)
        inputs = layers["dropout"](vectors[grid])
        onward, _ = layers["onward"](inputs)
        back, _ = layers["back"](inputs[mirror, columns])
        states = torch.cat([onward, back[mirror, columns]], dim=2)[real]
        return layers["tags"](layers["dropout"](states)).log_softmax(dim=1)

    def _spell(self, word: str) -> list[int]:
        if len(word) > 2 * EDGE_LETTERS:
            word = word[:EDGE_LETTERS] + word[-EDGE_LETTERS:]
        numbers = [PADDING, *(self._letters.get(letter, NEW) for letter in word)]
        return numbers + [PADDING] * (2 * EDGE_LETTERS + 2 - len(numbers))


@dataclass(kw_only=True, eq=False, repr=False)
class BilstmTagger(ChainTagger):
    words: list[str]
    letters: list[str]
    weights: Weights  # all the network's, end to end

    @classmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        lessons = Lessons.of(records, settings)
        # What is seen once counts as new, which is how the network learns what new things are like.
        words, letters = (
            [each for each, count in Counter(seen).items() if count > 1]
            for seen in (map(str.lower, lessons.sentences.words), "".join(lessons.sentences.words))
        )
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            network = Network(words, letters, len(lessons.tagset))
            _train(network, lessons, random.Random(settings.seed), progress)
        return cls(
            settings=settings,
            labels=lessons.tagset.labels,
            token_tags=lessons.tagset.token_tags,
            transitions=lessons.tagset.legal,
            words=words,
            letters=letters,
            weights=nn.utils.parameters_to_vector(network.layers.parameters()).detach().numpy(),
        )

    def emissions(self, sentences: Sentences) -> Floats:
        scores = np.empty((len(sentences.words), len(self.tagset)))
        for tokens, inputs in self._network.batches(sentences, 4000):
            scores[tokens] = self._network(*inputs).numpy()
        return scores

    @cached_property
    def _network(self) -> Network:
        network = Network(self.words, self.letters, len(self.tagset))
        nn.utils.vector_to_parameters(torch.tensor(self.weights), network.layers.parameters())
        network.layers.eval().requires_grad_(False)
        return network


def _train(network: Network, lessons: Lessons, chance: random.Random, progress: Progress) -> None:
    """Raise the probability of whichever tags the gold allows. An unknown token allows them all."""
    batches = list(network.batches(lessons.sentences, BATCH_TOKENS))
    passes = max(PASSES, FEWEST_STEPS // len(batches))
    order = [batch for _ in range(passes) for batch in chance.sample(batches, len(batches))]
    forbidden = torch.from_numpy(~lessons.allowed())
    optimizer = torch.optim.Adam(network.layers.parameters(), LEARNING_RATE, fused=True)
    for step, (tokens, inputs) in enumerate(order):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / len(order))
        allowed = network(*inputs).masked_fill(forbidden[tokens], -torch.inf)
        optimizer.zero_grad()
        (-allowed.logsumexp(dim=1).sum() / BATCH_TOKENS).backward()
        nn.utils.clip_grad_norm_(network.layers.parameters(), 1.0)
        optimizer.step()
        progress(step / len(order))
