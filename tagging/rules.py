"""A layer's rules for spans. Every door checks them here."""

import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from tagging.errors import InputError
from tagging.spans import Offsets, Span, check_inside, first_overlap


@dataclass(frozen=True)
class Rules:
    overlap: bool = False  # spans may overlap and nest
    merge_adjacent: bool = False  # neighbours of one label must be one span
    edge_punctuation: bool = True  # a span may start or end with punctuation
    snap: bool = False  # every edge must be a token's edge
    one_token: bool = False  # a token layer: each span is exactly one token

    @property
    def needs_tokens(self) -> bool:
        return self.snap or self.one_token

    def check(
        self,
        text: str,
        spans: Sequence[Span],
        tokens: Sequence[Offsets] = (),
        standing: Collection[Offsets] = (),
    ) -> None:
        """Raise an InputError that names the first span to break a rule, and the rule.

        The `standing` ranges were marked earlier, and stay where they are if tokens have moved.
        """
        for span in spans:
            self._check_edges(text, span)
        if self.needs_tokens:
            self._check_tokens(text, [s for s in spans if (s.start, s.end) not in standing], tokens)
        if len(spans) > 1:
            self._check_neighbours(text, spans)

    def _check_edges(self, text: str, span: Span) -> None:
        check_inside(text, span)
        first, last = text[span.start], text[span.end - 1]
        if first.isspace() or last.isspace():
            raise InputError(f"{span.describe(text)} starts or ends with whitespace. Trim it.")
        if not self.edge_punctuation and (is_punctuation(first) or is_punctuation(last)):
            raise InputError(
                f"{span.describe(text)} starts or ends with punctuation, which this layer "
                "leaves out of spans."
            )

    def _check_tokens(self, text: str, spans: Sequence[Span], tokens: Sequence[Offsets]) -> None:
        for span in spans:
            first = bisect_left(tokens, span.start, key=itemgetter(0))
            covered = tokens[first : bisect_left(tokens, span.end, first, key=itemgetter(0))]
            whole = bool(covered) and (covered[0][0], covered[-1][1]) == (span.start, span.end)
            if self.one_token and not (whole and len(covered) == 1):
                raise InputError(
                    f"{span.describe(text)} is not one token, and this layer has one tag a token."
                )
            if not whole:
                raise InputError(
                    f"{span.describe(text)} starts or ends inside a token, and this layer's "
                    "spans snap to tokens."
                )

    def _check_neighbours(self, text: str, spans: Sequence[Span]) -> None:
        if not self.overlap and (pair := first_overlap(spans)):
            raise InputError(
                f"{pair[0].describe(text)} overlaps {pair[1].describe(text)}, and this layer "
                "does not allow overlaps."
            )
        if not (self.overlap or self.merge_adjacent):
            return
        for a, b in pairwise(sorted(spans, key=lambda span: (span.label or "", span))):
            if a.label != b.label:
                continue
            if (a.start, a.end) == (b.start, b.end):
                raise InputError(f"{a.describe(text)} is marked twice.")
            if self.merge_adjacent and a.end <= b.start and not text[a.end : b.start].strip():
                raise InputError(
                    f"{a.describe(text)} is next to {b.describe(text)}, and this layer merges "
                    "neighbours of one label. Mark them as one span."
                )


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")
