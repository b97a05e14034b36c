"""A layer's words, sites, marks and candidate spans, as arrays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from tagging.alignment import Aligned
from tagging.lattice import Ints, Mask
from tagging.proposals.counting import groups, members, spread
from tagging.proposals.segments import Segments
from tagging.proposals.sites import Document, Role
from tagging.spans import Span

UNDRAWN_TOKENS = 4  # the longest range that is tried though nobody drew it
COMMON_LABELS = 4  # so many are tried at every disputed site, beside those given there
EDGE = 0  # the word between two documents
NO_LABEL = 0  # of an unsure span that names none


class Sites(NamedTuple):
    document: Ints
    first: Ints  # among all the layer's tokens, as is every `first` and `after` here
    after: Ints
    role: Ints
    answers: Ints  # how many spans its answer has


class Seats(NamedTuple):
    """Each annotator at each site of their document, whether or not they marked anything."""

    site: Ints
    person: Ints
    annotation: Ints


class Marks(NamedTuple):
    seat: Ints
    first: Ints
    after: Ints
    label: Ints
    unsure: Ints


class Candidates(NamedTuple):
    site: Ints
    first: Ints
    after: Ints
    label: Ints


class Table:
    """Every array is in the order of the sites. At least one span must have a label."""

    def __init__(self, documents: Sequence[Document], *, overlap: bool) -> None:
        labels: dict[str | None, int] = defaultdict(count(1).__next__, {None: NO_LABEL})
        people: dict[str, int] = defaultdict(count().__next__)
        vocabulary: dict[str, int] = defaultdict(count(1).__next__, {"": EDGE})
        annotations = count()
        words, opens = [EDGE], [0]
        sites: list[int] = []  # rows end to end, which take far less memory than tuples
        seats: list[int] = []
        marks: list[int] = []
        answers: list[int] = []
        lengths: list[int] = []
        self.tokens = []
        self.token_tags = all(document.record.token_tags for document in documents)
        for number, document in enumerate(documents):
            drawn = [s for site in document.sites for spans in site.marks.values() for s in spans]
            aligned, base = Aligned(document.record, drawn), len(words)
            words += map(vocabulary.__getitem__, aligned.words)
            words.append(EDGE)
            opens += [base + first for first, _ in aligned.sentences]
            self.tokens.append((base, aligned.tokens))
            who = [(name, people[name], next(annotations)) for name in document.annotators]
            lengths += [len(aligned.words)] * len(who)
            ranges = iter(aligned.ranges)
            for site in document.sites:
                at = len(sites) // len(Sites._fields)
                seat = {name: len(seats) // 3 + place for place, (name, _, _) in enumerate(who)}
                for _, person, annotation in who:
                    seats += at, person, annotation
                for name, spans in site.marks.items():
                    for span, (first, after) in zip(spans, ranges, strict=False):
                        label = labels[span.label]
                        marks += seat[name], base + first, base + after, label, span.unknown
                for span in filter(aligned.index.fits, site.answer):
                    first, after = aligned.index.touching(span.start, span.end)
                    answers += at, base + first, base + after, labels[span.label]
                first, after = aligned.index.touching(site.start, site.end)
                sites += number, base + first, base + after, site.role, len(site.answer)

        self.labels, self.vocabulary = list(labels), list(vocabulary)
        self.words: Ints = np.array(words)
        self.opens: Mask = np.bincount(opens, minlength=len(words)) > 0  # starts a sentence
        self.annotation_lengths: Ints = np.array(lengths)
        self.sites, self.seats = Sites(*_columns(sites, 5)), Seats(*_columns(seats, 3))
        self.marks = Marks(*_columns(marks, 5))
        self.marks = Marks(*np.array(self.marks)[:, np.argsort(self.marks.seat, kind="stable")])
        self.crowd: Ints = np.bincount(self.seats.site)
        self.candidates = self._candidates(undrawn=not (overlap or self.token_tags))
        given = groups(*np.hstack([np.array(self.candidates), _columns(answers, 4)]))
        size = len(self.candidates.site)
        self.true: Mask = np.isin(given[:size], given[size:])  # in its site's answer

    def segments(self, chosen: Mask) -> tuple[Segments, Ints]:
        """The readings of some sites, and the numbers of their candidates."""
        rows = np.flatnonzero(chosen[self.candidates.site])
        site, first, after, _ = (column[rows] for column in self.candidates)
        base = self.sites.first[site]
        lengths = (self.sites.after - self.sites.first)[chosen]
        return Segments(lengths, np.cumsum(chosen)[site] - 1, first - base, after - base), rows

    def spans(self, rows: Ints) -> Iterator[Span]:
        """Some candidates in their documents' offsets."""
        site, first, after, label = (column[rows].tolist() for column in self.candidates)
        for number, start, end, name in zip(
            self.sites.document[site], first, after, label, strict=True
        ):
            base, tokens = self.tokens[number]
            yield Span(tokens[start - base][0], tokens[end - 1 - base][1], self.labels[name])

    def _candidates(self, *, undrawn: bool) -> Candidates:
        sites, marks = self.sites, self.marks
        marked, disputed = self.seats.site[marks.seat], sites.role != Role.AGREED
        site, place = spread((sites.after - sites.first) * (disputed & undrawn))
        first = sites.first[site] + place
        at, more = spread(np.minimum(sites.after[site] - first, UNDRAWN_TOKENS))
        ranges = _distinct(
            (marked, marks.first, marks.after), (site[at], first[at], first[at] + more + 1)
        )
        named = marks.label != NO_LABEL
        uses = np.bincount(marks.label[named], minlength=len(self.labels))
        common = np.argsort(-uses, kind="stable")[: min(COMMON_LABELS, np.count_nonzero(uses))]
        row, place = spread(disputed[ranges[0]] * len(common))
        options = [(row, common[place])]
        # Only the labels given at a range's edges: a long chain may have hundreds.
        mark, inner = spread((marks.after - marks.first) * named)
        cell, given = _distinct(
            (marked[mark] * len(self.words) + marks.first[mark] + inner, marks.label[mark])
        )
        for edge in (ranges[1], ranges[2] - 1):
            row, at = members(cell, ranges[0] * len(self.words) + edge)
            options.append((row, given[at]))
        row, label = _distinct(*options)
        return Candidates(ranges[0][row], ranges[1][row], ranges[2][row], label)


def _columns(cells: list[int], width: int) -> Ints:
    return np.ascontiguousarray(np.array(cells, dtype=np.intp).reshape(-1, width).T)


def _distinct(*parts: tuple[Ints, ...]) -> list[Ints]:
    """The rows of several tables, sorted and each once."""
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    rows = np.unique(groups(*columns), return_index=True)[1]
    return [column[rows] for column in columns]
