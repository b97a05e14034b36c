"""Whose value and attributes to believe, where annotators agree on a span but not on those."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from tagging.proposals.sites import Role, Site
from tagging.spans import Span

RIGHT, WRONG = 3, 2  # each annotator's record before any decision
NEITHER = 0.2  # the odds of a value that nobody gave, against one vote that says nothing


class Values:
    def __init__(self, sites: Iterable[Site]) -> None:
        self.record: Counter[tuple[str, bool]] = Counter()  # by name, and whether they were right
        for site in sites:
            for span in site.answer if site.role is Role.DECIDED else ():
                if len(given := _variants(site, span)) > 1:
                    for variant, names in given.items():
                        self.record.update((name, variant == span) for name in names)

    def filled(self, site: Site, span: Span) -> tuple[Span, float]:
        """The span with the likeliest of the values given for it, and the chance of that value."""
        given = _variants(site, span)
        if len(given) < 2:
            return next(iter(given), span), 1.0
        odds = dict.fromkeys(given, 1.0)
        for variant, names in given.items():
            for name in names:
                right, wrong = self.record[name, True], self.record[name, False]
                odds[variant] *= (right + RIGHT) / (wrong + WRONG)
        best = max(odds, key=odds.__getitem__)
        return best, odds[best] / (sum(odds.values()) + NEITHER)


def _variants(site: Site, span: Span) -> dict[Span, list[str]]:
    given: dict[Span, list[str]] = {}
    for name, marks in site.marks.items():
        for mark in marks:
            if (mark.start, mark.end, mark.label) == (span.start, span.end, span.label):
                variant = replace(mark, unknown=False) if mark.unknown else mark
                given.setdefault(variant, []).append(name)
    return given
