"""Every occurrence of a phrase, with how the gold reads it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple

import msgspec

from annotation.domain.adjudicating import gold
from annotation.domain.background import jobs
from annotation.domain.browsing import scanning
from annotation.domain.browsing.filters import Filters, Words
from annotation.domain.browsing.phrases import Phrase
from annotation.domain.setup import holding
from annotation.models import Conflict, Job, Layer, Task
from annotation.models.snapshot import snapshot
from tagging.overlap_index import OverlapIndex
from tagging.spans import Range, Span, lies_in

CONTEXT = 90  # characters on either side
FIRST_LOAD, LARGEST_LOAD = 2, 500  # documents

# "DOCUMENT.OFFSET": the id of a document's row, and where in its text to go on.
Place = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,18}(\.[0-9]{1,9})?$")]
Ticks = Annotated[str, msgspec.Meta(pattern=r"^([0-9]+\.[0-9]+(,[0-9]+\.[0-9]+)*)?$")]


class Occurrences(Filters, frozen=True, kw_only=True, omit_defaults=True):
    """The occurrences of `q` in the documents that pass the other filters."""

    inside: bool = False  # also those inside longer words
    reading: Words = ""
    at: Ticks = ""  # only these, each as TASK.START


class Occurrence(NamedTuple):
    start: int
    end: int
    # "exact:LABEL", "within:LABEL" (a longer span), "part:LABEL" (a span on a part of it), or
    # with no gold there: "disputed", "open" (not annotated yet) or "none".
    reading: str
    spans: list[Span]  # the gold that overlaps it


class Text(NamedTuple):
    """A document with its gold so far."""

    task: int
    document: int
    id: str
    state: str
    text: str
    gold: Sequence[Span]
    disputes: Sequence[Range]


class Load(NamedTuple):
    texts: list[Text]
    reached: int  # as a stretch's
    share: float


class Line(msgspec.Struct):
    task: int
    id: str  # of the document
    start: int
    end: int
    reading: str
    context: str
    offset: int  # where the context begins
    spans: list[Span]  # the gold that reaches into the context


class Lines(msgspec.Struct):
    lines: list[Line] = []
    after: str | None = None  # where the next page begins, unless there is certainly none
    readings: dict[str, int] = {}  # from the page's beginning to as far as was read
    share: float = 1  # of the layer that lies behind what was read


def page(
    layer: Layer,
    asked: Occurrences,
    *,
    after: str = "0",
    size: int,
    deadline: scanning.Deadline | None = None,
) -> Lines:
    """Read for a moment. A page of size 0 only counts, and its `after` is where counting ended."""
    if not asked.q:
        return Lines()
    deadline, finder, found = deadline or scanning.Deadline(), Finder(asked), Lines()
    row, _, character = after.partition(".")
    document, offset = int(row), int(character or 0)
    readings: Counter[str] = Counter()
    for load in loads(layer, asked, after=document - 1):
        for text in load.texts:
            every = finder.every(text, offset if text.document == document else 0)
            readings.update(each.reading for each in every)
            for each in () if found.after or not size else finder.chosen(text, every):
                if len(found.lines) == size:
                    found.after = f"{text.document}.{each.start}"
                    break
                found.lines.append(_line(text, each))
        if deadline.passed or (found.after and after != "0"):  # only a first page counts on
            break
    if load.share < 1:
        found.after = found.after or str(load.reached + 1)
    found.readings, found.share = dict(readings.most_common()), load.share
    return found


@jobs.job("Counting readings")
def count_readings(job: Job, progress: jobs.Progress) -> jobs.Result:
    """For a phrase with more occurrences than a request has time to count."""
    asked = msgspec.convert(job.params, Occurrences)
    finder, readings = Finder(asked), Counter[str]()
    for load in loads(jobs.layer_of(job), asked):
        readings.update(each.reading for text in load.texts for each in finder.every(text))
        progress(load.share)
    return {"readings": readings.most_common()}


class Finder:
    def __init__(self, asked: Occurrences) -> None:
        self._asked, self._phrase = asked, Phrase(asked.q)
        self._ticked = set(filter(None, asked.at.split(",")))

    def every(self, text: Text, offset: int = 0) -> list[Occurrence]:
        spans, disputes = OverlapIndex(text.gold), OverlapIndex(text.disputes)
        found = []
        for place in self._phrase.places(text.text, offset, inside=self._asked.inside):
            there = spans.at(place)
            reading = _reading(place, there) or ("disputed" if disputes.at(place) else "")
            unmarked = "open" if text.state == Task.State.OPEN else "none"
            found.append(Occurrence(*place, reading or unmarked, there))
        return found

    def chosen(self, text: Text, every: Sequence[Occurrence]) -> list[Occurrence]:
        return [
            each
            for each in every
            if self._asked.reading in ("", each.reading)
            and (not self._ticked or f"{text.task}.{each.start}" in self._ticked)
        ]


def loads(layer: Layer, filters: Filters, after: int = 0) -> Iterator[Load]:
    """The documents that pass, a few at a time. The last load has the share 1."""
    strides, behind = scanning.strides(FIRST_LOAD, LARGEST_LOAD), 0.0
    for stretch in scanning.stretches(layer, filters, after):
        ids = list(stretch.tasks.values_list("id", flat=True))
        texts: list[Text] = []
        done = 0
        while done < len(ids):
            size = next(strides)
            texts = _texts(layer, ids[done : done + size])
            done += size
            if texts and done < len(ids):  # none, if they have just been erased
                share = behind + (stretch.share - behind) * done / len(ids)
                yield Load(texts, texts[-1].document, share)
        yield Load(texts, stretch.reached, stretch.share)
        behind = stretch.share


def _texts(layer: Layer, task_ids: Sequence[int]) -> list[Text]:
    with snapshot():
        holding.catch_up(layer)
        settled = gold.of_tasks(layer, task_ids)
    disputes: Mapping[int, list[Range]] = defaultdict(list)
    conflicts = Conflict.objects.filter(task_id__in=task_ids, open=True)
    for pk, start, end in conflicts.values_list("task_id", "start", "end"):
        disputes[pk].append(Range(start, end))
    tasks = Task.objects.filter(id__in=task_ids).order_by("document_id")
    rows = tasks.values_list(
        "id", "document_id", "document__external_id", "state", "document__text"
    )
    return [Text(*row, list(settled[row[0]]), disputes[row[0]]) for row in rows]


def _reading(place: Range, spans: Sequence[Span]) -> str:
    """Of nested spans, the one nearest to the phrase's own length speaks for it."""
    around = [span for span in spans if lies_in(place, span)]
    if around:
        nearest = min(around, key=lambda span: span.end - span.start)
        fit = "exact" if (nearest.start, nearest.end) == place else "within"
        return f"{fit}:{_name(nearest)}"
    return f"part:{' '.join(map(_name, spans))}"[:300] if spans else ""


def _name(span: Span) -> str:
    return f"{span.label or ''}{'?' * span.unknown}"


def _line(text: Text, found: Occurrence) -> Line:
    first, last = max(found.start - CONTEXT, 0), found.end + CONTEXT
    spans = [span for span in text.gold if span.start < last and first < span.end]
    place = (found.start, found.end, found.reading)
    return Line(text.task, text.id, *place, text.text[first:last], first, spans)
