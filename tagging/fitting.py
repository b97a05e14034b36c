"""Bending a tagger's spans to a layer's rules, so that every suggestion can be accepted."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tagging.alignment import TokenIndex
from tagging.rules import Rules, is_punctuation
from tagging.spans import Offsets, Span


def fit(rules: Rules, text: str, tokens: Sequence[Offsets], spans: Iterable[Span]) -> list[Span]:
    """Flat spans in order: snapped, trimmed and merged as the rules ask, or else left out."""
    index = TokenIndex(tokens) if rules.needs_tokens else None
    fitted: list[Span] = []
    for span in spans:
        start, end = _edges(rules, text, tokens, index, span)
        if start >= end or (fitted and start < fitted[-1].end):
            continue
        if (start, end) != (span.start, span.end):
            span = replace(span, start=start, end=end)
        last = fitted[-1] if fitted and rules.merge_adjacent else None
        if last and last.label == span.label and not text[last.end : start].strip():
            confidence = min(last.confidence or 0, span.confidence or 0)
            fitted[-1] = replace(last, end=end, confidence=confidence)
        else:
            fitted.append(span)
    return fitted


def _edges(
    rules: Rules, text: str, tokens: Sequence[Offsets], index: TokenIndex | None, span: Span
) -> Offsets:
    """An empty range means that no span can stand here."""

    def barred(at: int) -> bool:
        return text[at].isspace() or (not rules.edge_punctuation and is_punctuation(text[at]))

    if index is None:
        start, end = span.start, span.end
        while start < end and barred(start):
            start += 1
        while start < end and barred(end - 1):
            end -= 1
        return start, end
    first, after = index.touching(span.start, span.end)
    while first < after and barred(tokens[first][0]):
        first += 1
    while first < after and barred(tokens[after - 1][1] - 1):
        after -= 1
    if first >= after or (rules.one_token and after - first > 1):
        return 0, 0
    return tokens[first][0], tokens[after - 1][1]
