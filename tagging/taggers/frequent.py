"""The baseline: each word gets its most frequent tag, and a new word the most frequent of all."""

import numpy as np

from tagging.lattice import Floats, TagSet
from tagging.taggers.counting import CountingTagger, smoothed
from tagging.taggers.sentences import Sentences


class FrequentTagger(CountingTagger):
    @classmethod
    def score_transitions(cls, pairs: Floats, tagset: TagSet) -> Floats:
        return tagset.legal

    def emissions(self, sentences: Sentences) -> Floats:
        words, types = sentences.types
        # Less than one case of the prior breaks ties, and never outvotes what was seen.
        scores: Floats = np.log(smoothed(self.counts_of(words), self.prior, 0.5))[types]
        return scores
