"""What an export or a release holds: which documents, and whose spans."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from msgspec.structs import replace

from annotation.domain import records
from annotation.domain.adjudicating import proposals
from annotation.domain.background.jobs import Progress
from annotation.domain.browsing.filters import Filters, tasks_for
from annotation.domain.exporting import leaks
from annotation.domain.identity import access
from annotation.domain.records import Part
from annotation.domain.setup import label_schemes
from annotation.models import Annotation, Layer, Suggestion, Task, User
from tagging import formats
from tagging.errors import InputError
from tagging.formats.writing import writer_for
from tagging.records import Record
from tagging.splits import HELD

SOURCES = ("gold", "proposal", "suggestions")


class ExportOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    format: str = "conll"
    layer: str | None = None
    split: Literal["train", "dev", "test"] | None = None
    source: str = "gold"  # or "proposal", "suggestions", "annotator:NAME"
    scheme: str = "bio"
    overlaps: str | None = None  # None: kept where the format can, else rejected
    unknown: str | None = None  # None: masked where the format has its own way to, else rejected
    tokenizer: str | None = None
    subwords: str = "first"
    filters: Filters = Filters()  # those of the Documents screen
    leave_out_leaks: bool = False  # those that the leakage report finds

    def __post_init__(self) -> None:
        self.writing()
        if self.source not in SOURCES and not self.annotator:
            raise InputError(
                f"“{self.source}” is no source. Use gold, proposal, suggestions or annotator:NAME."
            )

    @property
    def annotator(self) -> str:
        kind, _, name = self.source.partition(":")
        return name if kind == "annotator" else ""

    def writing(self, labels: tuple[str, ...] = ()) -> formats.WriteOptions:
        policies = (self.scheme, self.overlaps, self.unknown, self.tokenizer, self.subwords)
        return formats.WriteOptions(self.format, *policies, labels)


def usual_format(layer: Layer) -> str:
    return "conllu" if layer.token_tags else "conll"


def check_source(layer: Layer, options: ExportOptions, by: User | None) -> None:
    """Refuse at once an annotator or a label that the layer lacks."""
    if options.tokenizer and by:  # it is a path on the server, or has the server download something
        access.require_admin(by)
    tasks_for(layer, options.filters)
    theirs = _work_by(options.annotator).filter(task__layer=layer)
    if options.annotator and not theirs.exists():
        raise InputError(f"“{options.annotator}” has submitted nothing in this layer.")


class Selection:
    """`for_release` takes only finished documents, whatever the format, and all their work."""

    def __init__(self, layer: Layer, options: ExportOptions, *, for_release: bool = False) -> None:
        self.layer, self.options = layer, options
        self._format = formats.FORMATS[options.format]
        self._holds = writer_for(options.writing()).holds
        self._for_release = for_release
        self._is_native = "unasked" in self._holds and not for_release  # it keeps all work
        self.held = self.leaks = 0
        self._retired = set() if layer.token_tags else layer.label_set.retired  # a token is never O
        self.lost: Counter[str] = Counter()
        # For each split, the unfinished documents that were not even read, by their state.
        self.waiting: dict[str, Counter[str]] = defaultdict(Counter)

    def writing(self) -> formats.WriteOptions:
        return self.options.writing(tuple(label.name for label in self.layer.label_set.current))

    def policies(self) -> dict[str, Any]:
        """Every option, defaults too."""
        overlaps = self.options.overlaps or (None if "overlaps" in self._holds else "reject")
        every = msgspec.structs.asdict(replace(self.options, overlaps=overlaps))
        return dict(msgspec.to_builtins(every), layer=self.layer.name)

    def tasks(self) -> QuerySet[Task]:
        """Those that were asked for, finished or not."""
        tasks = tasks_for(self.layer, self.options.filters)
        if self.options.split:
            tasks = tasks.filter(document__split=self.options.split)
        return tasks

    def records(self, progress: Progress | None = None) -> Iterator[Record]:
        """The records to write, each with the spans that the source names."""
        if self.options.source == "proposal":
            proposals.refresh(self.layer)
        tasks = self.tasks()
        if self._for_release or self.options.format == "huggingface":  # a file for each split
            self.held = tasks.filter(document__split=HELD).count()
            tasks = tasks.exclude(document__split=HELD) if self.held else tasks
        if self._for_release or "unfinished" not in self._holds:
            lacking = tasks.exclude(self._has_spans()).values_list("document__split", "state")
            for split, state, count in lacking.annotate(Count("id")).order_by():
                self.waiting[split][state] = count
            tasks = tasks.filter(self._has_spans())
        leaking = set(
            leaks.measure(self.layer)["leave_out"] if self.options.leave_out_leaks else ()
        )
        scheme = label_schemes.of_layer(self.layer) if self._is_native else {}
        for chunk in records.chunks(self.layer, tasks, self._parts(), progress):
            for record in self._from_source(chunk):
                if record.id in leaking:
                    self.leaks += 1
                elif scheme:
                    yield replace(record, label_scheme=scheme)
                    scheme = {}
                else:
                    yield self._without_retired(record)

    def report(self, written: formats.Written) -> dict[str, Any]:
        """Call it once the records have been read."""
        report: dict[str, Any] = msgspec.to_builtins(written)
        return report | {
            "lost": written.lost | self.lost,
            "format": self.options.format,
            "source": self.options.source,
            "unfinished": written.unfinished + sum(each.total() for each in self.waiting.values()),
            "waiting": {split: dict(states) for split, states in self.waiting.items()},
            "held": self.held,
            "leaks": self.leaks,
        }

    def _without_retired(self, record: Record) -> Record:
        """Nobody marks a retired label any more, so later documents would claim to have none."""
        spans = record.spans or []
        if self._is_native or self._retired.isdisjoint(span.label for span in spans):
            return record
        kept = [span for span in spans if span.label not in self._retired]
        self.lost["spans of retired labels"] += len(spans) - len(kept)
        return replace(record, spans=kept)

    def _has_spans(self) -> Q:
        source, done = self.options.source, Q(state=Task.State.DONE)
        if name := self.options.annotator:
            return Q(Exists(_work_by(name).filter(task=OuterRef("id"))))
        if source == "suggestions":
            return Q(Exists(Suggestion.objects.filter(task=OuterRef("id"))))
        if source == "proposal" or ("annotations" in self._holds and not self._for_release):
            return done | Q(submitted__gt=0)
        return done

    def _parts(self) -> Part:
        options, holds = self.options, self._holds
        parts = Part.GOLD
        if self._for_release or self._format.by_token or options.format == "jsonl":
            parts |= Part.TOKENS
        needs_work = options.annotator or options.source == "proposal"
        if self._for_release or "annotations" in holds or needs_work:
            parts |= Part.WORK
        if "suggestions" in holds or options.source == "suggestions":
            parts |= Part.SUGGESTIONS
        return parts

    def _from_source(self, chunk: Mapping[int, Record]) -> Iterator[Record]:
        source, name = self.options.source, self.options.annotator
        if source == "gold":
            yield from chunk.values()
            return
        guesses = proposals.best_guesses(self.layer, chunk) if source == "proposal" else {}
        for task_id, record in chunk.items():
            if name:
                own = [work for work in record.submitted() if work.annotator == name]
                spans, unasked = (own[0].spans, own[0].unasked) if own else (None, ())
            elif source == "proposal":
                spans, unasked = guesses.get(task_id), _unasked_of_all(record)
            else:
                spans, unasked = record.suggestions, ()
            yield replace(record, spans=spans, unasked=unasked, **_WITHOUT_WORK)


# Another source's spans stand alone, so that no file mixes them with the work behind the gold.
_WITHOUT_WORK: dict[str, Any] = {
    "derived": False,
    "wanted": 1,
    "review": False,
    "unreviewed": None,
    "flagged": False,
    "annotations": [],
    "decisions": [],
    "suggestions": None,
}


def _work_by(name: str) -> QuerySet[Annotation]:
    return Annotation.objects.counted().filter(annotator__username=name)


def _unasked_of_all(record: Record) -> tuple[str, ...]:
    """The labels that nobody has looked for, in a task that may be unfinished."""
    work = record.submitted()
    if record.spans is not None or not work:
        return record.unasked
    return tuple(name for name in work[0].unasked if all(name in each.unasked for each in work))
