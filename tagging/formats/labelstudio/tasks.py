"""A Label Studio task's annotations and predictions as a record's, and the other way."""

from typing import Any

import msgspec
from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats.reading.fields import shaped
from tagging.formats.reading.findings import Findings, pointer
from tagging.formats.reading.offsets import Quote, ruler_for
from tagging.records import Record, Work
from tagging.spans import Span


class Annotation(msgspec.Struct):
    """A prediction has the same shape."""

    result: list[dict[str, Any]] | None = None
    completed_by: int | str | dict[str, Any] | None = None
    created_username: str | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    lead_time: float | None = None
    updated_at: str | None = None
    model_version: str | int | None = None

    @property
    def annotator(self) -> str:
        who = self.completed_by
        if isinstance(who, dict):
            who = who.get("email") or who.get("id")
        return str(who or self.created_username or "")


class Task(msgspec.Struct):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[Annotation] | None = None
    completions: list[Annotation] | None = None  # their name before Label Studio 1.0
    predictions: list[Annotation | int] | None = None  # some exports hold only their numbers
    drafts: list[Any] | None = None
    comments: list[Any] | None = None
    meta: dict[str, Any] | None = None


class _Region(msgspec.Struct):
    start: int
    end: int
    labels: list[str]
    text: str | None = None


def is_region(value: object) -> bool:
    """Whether a result's value marks a range of a text, and not of a page, image or sound."""
    return (
        isinstance(value, dict)
        and type(value.get("start")) is type(value.get("end")) is int
        and "labels" in value
    )


def annotated(record: Record, task: Task, findings: Findings) -> Record:
    """The record with all the work of its task. Work that names nobody is gold."""
    findings.keep("drafts", task.drafts or ())
    findings.keep("comments", task.comments or ())
    findings.keep("task metadata", [task.meta] if task.meta else [])
    gold, works = None, []
    for name, annotation in _latest(task.annotations or task.completions or [], findings).items():
        spans = _spans(record.text, annotation, name, findings)
        if name:
            seconds = max(annotation.lead_time or 0.0, 0.0)
            work = Work(name, spans, seconds=seconds)
            works.append(replace(work, state="skipped") if annotation.was_cancelled else work)
            findings.keep("ground truth marks", [name] if annotation.ground_truth else [])
        elif annotation.was_cancelled:
            findings.keep("cancelled annotations", [msgspec.to_builtins(annotation)])
        else:
            gold = spans
    suggestions = None
    if predictions := [each for each in task.predictions or () if isinstance(each, Annotation)]:
        findings.keep("earlier predictions", msgspec.to_builtins(predictions[:-1]))
        origin = str(predictions[-1].model_version or "")
        spans = _spans(record.text, predictions[-1], "Predictions", findings)
        suggestions = [replace(span, origin=origin) for span in spans]
    return replace(record, spans=gold, annotations=works, suggestions=suggestions)


def _latest(annotations: list[Annotation], findings: Findings) -> dict[str, Annotation]:
    """Label Studio lets one person annotate a task many times. The last one that is done counts."""
    by_name: dict[str, list[Annotation]] = {}
    for annotation in annotations:
        by_name.setdefault(annotation.annotator, []).append(annotation)
    if sum(not each.was_cancelled for each in by_name.get("", ())) > 1:
        raise InputError(
            "The task has several annotations that name no annotator. Give each a “completed_by”."
        )
    for own in by_name.values():
        own.sort(key=lambda each: (not each.was_cancelled, each.updated_at or ""))
        findings.keep("earlier annotations", msgspec.to_builtins(own[:-1]))
    return {name: own[-1] for name, own in by_name.items()}


def _spans(text: str, annotation: Annotation, whose: str, findings: Findings) -> list[Span]:
    marked, others = [], []
    for result in annotation.result or ():
        value = result.get("value")
        # A range of an HTML page starts at an element, and has a "startOffset" into it.
        if isinstance(value, dict) and "labels" in value and "startOffset" not in value:
            marked.append((result, shaped(value, _Region, "A span")))
        else:
            others.append(result)
    quotes = [Quote([(region.start, region.end)], region.text) for _, region in marked]
    name = f"Annotator {whose}" if whose.isdecimal() else whose
    prefix = f"{name}: " if name else ""
    notes: list[str] = []
    try:
        ruler = ruler_for(text, quotes, notes)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    spans, named = [], {}
    for result, region in marked:
        start, end = ruler.range(region.start, region.end)
        score, comment = result.get("score"), _comment(result)
        confidence = score if isinstance(score, float | int) and 0 <= score <= 1 else None
        spans += [
            Span(start, end, label or None, not label, comment=comment, confidence=confidence)
            for label in region.labels or [""]  # marked, but given no label
        ]
        named[str(result.get("id"))] = pointer(spans[-1])
        if (quote := region.text) and quote != text[start:end] and "\\n" not in quote:
            notes.append(
                f"Kept {spans[-1].describe(text)} at its offsets: its quote “{shorten(quote)}” "
                "differs only in whitespace."
            )
    findings.notes += [prefix + note for note in notes]
    for result in others:
        if result.get("type") == "relation":
            ends = {end: named.get(str(result.get(f"{end}_id"))) for end in ("from", "to")}
            findings.keep("relations", [result | ends | {"annotator": whose}])
        else:
            kind = shorten(str(result.get("type", "other")), 30)
            findings.keep(f"{kind} results", [result | {"annotator": whose}])
    return spans


def _comment(result: dict[str, Any]) -> str:
    lines = meta.get("text") if isinstance(meta := result.get("meta"), dict) else None
    return "\n".join(map(str, lines)) if isinstance(lines, list) else ""


def as_task(record: Record, notes: list[str]) -> dict[str, Any]:
    """Offsets are code points, as Label Studio counts them."""
    annotations: list[dict[str, Any]] = []
    if record.spans is not None:
        annotations.append({"result": _results(record.text, record.spans), "ground_truth": True})
    for work in record.annotations:
        if work.check or work.state == "draft":
            kind = "hidden check" if work.check else "draft"
            notes.append(f"Left out the {kind} of {work.annotator}: it would pass for real work.")
            continue
        notes += [
            f"Wrote {span.describe(record.text)} with no label: {work.annotator} is unsure of it."
            for span in work.spans
            if span.unknown
        ]
        if work.note:
            notes.append(f"Left out the note of {work.annotator}: “{shorten(work.note)}”.")
        # Label Studio refuses a file whose `completed_by` is not the address of one of its users.
        author: dict[str, Any] = {"created_username": work.annotator}
        if "@" in work.annotator:
            author = {"completed_by": {"email": work.annotator}}
        annotations.append(
            {
                **author,
                "result": _results(record.text, work.spans),
                "was_cancelled": work.state == "skipped",
                "lead_time": work.seconds,
            }
        )
    predictions = []
    if record.suggestions is not None:
        spans = record.suggestions
        origin = next((span.origin for span in spans if span.origin), "")
        predictions.append({"model_version": origin, "result": _results(record.text, spans)})
    return {"annotations": annotations, "predictions": predictions}


def _results(text: str, spans: list[Span]) -> list[dict[str, Any]]:
    results = []
    for number, span in enumerate(spans, 1):
        labels = [span.label] if span.label and not span.unknown else []
        region = _Region(span.start, span.end, labels, text[span.start : span.end])
        result: dict[str, Any] = {
            "id": f"s{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": region,
        }
        if span.comment:
            result["meta"] = {"text": [span.comment]}
        if span.confidence is not None:
            result["score"] = span.confidence
        results.append(result)
    return results
