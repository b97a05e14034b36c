"""Scoring a tagger, an annotator or imported predictions against gold."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec
from django.db.models import QuerySet
from msgspec.structs import replace

from annotation.domain import records
from annotation.domain.background import jobs
from annotation.domain.exporting import releases
from annotation.domain.exporting.frozen import UNSPLIT, split_of
from annotation.domain.setup import holding
from annotation.domain.taggers import lessons, options, systems, versions
from annotation.domain.taggers.systems import System, Trained
from annotation.domain.walking import by_length
from annotation.models import Job, Layer, User
from tagging import taggers
from tagging.errors import InputError
from tagging.records import Record
from tagging.spans import Span

Split = Literal["test", "dev", "train", "unsplit", "held-out", "all"]
CURVE_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
AT_ONCE = 100  # records, between reports of progress
CHANCE_COPIES = 0.02  # of the text: any corpus says "Thanks." or "Methods:" on both sides


class EvaluationOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """`tagger` and `against` each name a tagger, a version, or `annotator:NAME`."""

    layer: str | None = None
    tagger: str | None = None
    split: Split = "test"
    release: str | None = None
    against: str | None = None
    curve: bool = False  # also train on parts of its data, and score each


def new_job(*, layer: Layer, chosen: EvaluationOptions, by: User | None = None) -> Job:
    for name in (chosen.tagger, chosen.against):
        systems.check_name(layer, name)
    if next(_gold(layer, chosen, records.Part.GOLD), None) is None:
        where = f"The release “{chosen.release}”" if chosen.release else f"“{layer.name}”"
        which = "" if chosen.split == "all" else f" in the {chosen.split} split"
        raise InputError(
            f"{where} has no finished document{which}, so there is nothing to score on. Split "
            "the project (goldspan split), import gold into that split, or choose another."
        )
    return evaluate.new(layer=layer, by=by, params=msgspec.to_builtins(chosen))


def latest(layer: Layer) -> QuerySet[Job]:
    return layer.jobs.filter(kind=evaluate.name).order_by("-id")


@jobs.job("Evaluation", queue=Job.Queue.TAGGERS)
@holding.under_one_version
def evaluate(job: Job, progress: jobs.Progress) -> jobs.Result:
    from tagging.metrics.scores import compare

    layer, chosen = jobs.layer_of(job), msgspec.convert(job.params, EvaluationOptions)

    def waiting(_: float) -> None:
        """Training comes before the first document is scored, and can be cancelled too."""
        progress(0)

    system = systems.named(layer, chosen.tagger, waiting, job.by)
    rival = None
    if chosen.against:
        rival = systems.named(layer, chosen.against, waiting, job.by)
    trial = _Trial(system, rival, curve=chosen.curve, progress=waiting)
    comparison = compare(trial.run(_gold_in_chunks(layer, chosen, progress)))
    if not trial.scores.documents:
        names = " and ".join(each.name for each in (system, rival) if each)
        raise InputError(f"No finished document of that split has spans from {names}.")
    return trial.report() | {
        "split": chosen.split,
        "release": chosen.release,
        "comparison": rival and comparison | {"against": rival.name},
    }


class _Trial:
    """One pass over the gold, which scores a system, its baseline and its smaller selves."""

    def __init__(
        self, system: System, rival: System | None, *, curve: bool, progress: jobs.Progress
    ) -> None:
        from tagging.metrics.scores import Scores

        self.system, self.rival = system, rival
        self.trained = system if isinstance(system, Trained) else None
        learned = self.trained.lessons if self.trained else []
        self.scores = Scores(learned if self.trained else None)
        self.seen: Counter[System] = Counter()
        self.copies: defaultdict[System, list[int]] = defaultdict(list)  # the length of each
        self.characters = self.unanswered = 0
        # By the number of documents that each learned from. The baseline has none.
        self.others: dict[int | None, tuple[taggers.Tagger, Scores]] = {}
        if self.trained and lessons.spans_in(learned):
            self.others[None] = taggers.learn("frequent", learned), Scores()
        if curve:
            for size, tagger in self._smaller(progress):
                self.others[size] = tagger, Scores()

    def run(
        self, chunks: Iterable[list[Record]]
    ) -> Iterator[tuple[Record, list[Span], list[Span]]]:
        """Gives each record with the rival's spans and the system's, if there is a rival."""
        for chunk in chunks:
            ours = self.system.answers(chunk)
            theirs = self.rival.answers(chunk) if self.rival else ours
            pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
            self.unanswered += len(chunk) - len(pairs)
            for (record, spans), (other, rivals) in pairs:
                self.scores.add(record, spans)
                self._note_if_known(record)
                if self.rival:
                    yield replace(record, unasked=record.unasked + other.unasked), rivals, spans
            self._score_others([record for (record, _), _ in pairs])

    def report(self) -> jobs.Result:
        report = self.scores.report()
        others = {size: scores.report() for size, (_, scores) in self.others.items()}
        baseline = others.pop(None, None)
        if others and self.trained:
            others[len(self.trained.lessons)] = report
        return report | {
            "name": self.system.name,
            "trained_on": self.seen[self.system],
            "copies": len(self.copies[self.system]),
            "warnings": [
                f"{count:,} of these {report['documents']:,} documents {why}, so its score is too "
                "high."
                for count, why in self._flatteries()
            ],
            "unanswered": self.unanswered,
            "baseline": baseline and {key: baseline[key] for key in ("entities", "tokens")},
            "curve": [
                {"documents": size} | {key: each["entities"][key] for key in ("f1", "interval")}
                for size, each in others.items()
            ],
        }

    def _note_if_known(self, record: Record) -> None:
        self.characters += len(record.text)
        for system in filter(None, (self.system, self.rival)):
            if system.has_seen(record):
                self.seen[system] += 1
            elif isinstance(system, Trained) and record.text in system.texts:
                self.copies[system].append(len(record.text))

    def _flatteries(self) -> Iterator[tuple[int, str]]:
        for system, count in self.seen.items():
            yield count, system.flattery
        for system, lengths in self.copies.items():
            if sum(lengths) > CHANCE_COPIES * self.characters:
                yield len(lengths), f"are copies of ones that {system.name} learned from"

    def _score_others(self, chunk: Sequence[Record]) -> None:
        for tagger, scores in self.others.values():
            assert self.trained is not None
            found = versions.predict(self.trained.version, chunk, tagger)
            for record, spans in zip(chunk, found, strict=True):
                scores.add(record, spans)

    def _smaller(self, progress: jobs.Progress) -> Iterator[tuple[int, taggers.Tagger]]:
        """The same tagger, fitted to growing samples of the version's own data."""
        if not self.trained or self.trained.version.tagger not in options.learners():
            raise InputError(f"{self.system.name} does not learn from gold, so it has no curve.")
        version, learned = self.trained.version, self.trained.lessons
        shuffled = random.Random(0).sample(learned, len(learned))
        settings = version.settings | versions.local_settings()
        for size in sorted({int(share * len(learned)) for share in CURVE_SHARES}):
            if lessons.spans_in(some := shuffled[:size]):
                yield size, taggers.learn(version.tagger, some, settings, progress)


def _gold_in_chunks(
    layer: Layer, chosen: EvaluationOptions, progress: jobs.Progress
) -> Iterator[list[Record]]:
    total = sum(1 for _ in _gold(layer, chosen, records.Part.GOLD))
    done = 0
    for chunk in by_length(_gold(layer, chosen), lambda record: len(record.text), AT_ONCE):
        yield lessons.current(layer, chunk)
        done += len(chunk)
        progress(done / max(total, done))


def _gold(
    layer: Layer, chosen: EvaluationOptions, parts: records.Part = records.Part.TOKENS
) -> Iterator[Record]:
    if chosen.release:
        found = _released(layer, chosen.release)
    else:
        tasks = layer.tasks.finished()
        if chosen.split not in ("all", "held-out"):
            split = "" if chosen.split == UNSPLIT else chosen.split
            tasks = tasks.filter(document__project=layer.project_id, document__split=split)
        found = (record for _, record in records.stream(layer, tasks, parts))
    return (each for each in found if each.spans is not None and _is_in(chosen.split, each))


def _is_in(split: Split, record: Record) -> bool:
    if split == "held-out":
        learned = record.split in lessons.LEARNED_SPLITS
        return lessons.is_held_out(record.group, record.id) if learned else record.split == "dev"
    return split in ("all", split_of(record))


def _released(layer: Layer, name: str) -> Iterator[Record]:
    """A release's records, with its labels under the names that they have now."""
    release = releases.find(layer, name)
    if (source := release.manifest["policies"]["source"]) != "gold":
        raise InputError(f"The release “{name}” holds no gold: its source is {source}.")
    labels = layer.label_set
    ids = {each["name"]: each["id"] for each in release.manifest["labels"]}

    def now(label: str) -> str:
        return labels.name_of(ids[label]) or label

    for record in releases.records_of(release):
        spans = [replace(s, label=s.label and now(s.label)) for s in record.spans or ()]
        yield replace(record, spans=spans, unasked=tuple(map(now, record.unasked)))
