"""Label Studio's JSON, a task with all its annotations, and JSON-MIN, one annotation a row."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from tagging.formats.labelstudio import sheet
from tagging.formats.labelstudio.tasks import Task, annotated, as_task, is_region
from tagging.formats.reading.fields import (
    foreign_fields,
    foreign_record,
    shaped,
)
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.source import SAMPLES, Match, Source
from tagging.formats.reports import Entry, Rejection
from tagging.formats.writing.base import BaseWriter
from tagging.records import Record

_OWN_ID = "goldspan_id"  # Label Studio numbers tasks anew, but leaves their data alone


def recognises(source: Source) -> Match:
    for item in source.samples:
        is_row = "annotation_id" in item and "annotator" in item
        if _is_task(item) or is_row or any(map(_are_regions, item.values())):
            return Match.SURE
    return Match.SURE if sheet.is_sheet(source) and sheet.has_regions(source) else Match.NO


def read(source: Source) -> Iterator[Entry | Rejection]:
    objects = partial(sheet.objects, source) if sheet.is_sheet(source) else source.objects
    samples = (item for _, item in islice(objects(), SAMPLES))
    text_key = _text_key([_full(item) for item in samples if isinstance(item, dict)])
    picked = {"text": text_key} | source.picked

    def convert(item: dict[str, Any], line: int) -> Entry:
        findings = Findings("labelstudio")
        task = shaped(_full(item), Task, "The task")
        data = dict(task.data)
        if (name := data.pop(_OWN_ID, task.id)) is not None:
            data = {"original_id" if k == "id" else k: v for k, v in data.items()} | {"id": name}
        record = annotated(foreign_record(data, picked, findings), task, findings)
        return source.entry(record, line, findings)

    return source.entries(convert, objects())


def _is_task(item: dict[str, Any]) -> bool:
    return isinstance(item.get("data"), dict) and "text" not in item


def _are_regions(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_region, value))


def _full(item: dict[str, Any]) -> dict[str, Any]:
    """A task, or a row of JSON-MIN as the task that it was made from."""
    if _is_task(item):
        return item
    regions = {key: value for key, value in item.items() if _are_regions(value)}
    data = {k: v for k, v in item.items() if k not in regions and k not in sheet.OWN_KEYS}
    who = item.get("annotator")
    annotation = {
        "completed_by": who if who and who != "None" else None,  # as it writes a deleted user
        "lead_time": item.get("lead_time") or None,
        "result": [{"type": "labels", "value": each} for one in regions.values() for each in one],
    }
    done = regions or item.get("annotation_id")
    return {"id": item.get("id"), "data": data, "annotations": [annotation] if done else []}


def _text_key(tasks: list[dict[str, Any]]) -> str:
    """The file does not say which of a task's fields was marked, but its quotes tell."""
    votes: Counter[str] = Counter()
    for task in tasks:
        texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
        votes.update({key: 0 for key in texts if key != _OWN_ID})
        for region in _regions(task.get("annotations") or task.get("predictions")):
            start, end, quote = region["start"], region["end"], region.get("text")
            votes.update(key for key, text in texts.items() if text[start:end] == quote)
    best = [key for key, count in votes.items() if count == max(votes.values())]
    if named := [key for key in best if key.lower() == "text"]:
        return named[0]
    return best[0] if len(best) == 1 or any(votes.values()) else "text"


def _regions(value: object, depth: int = 4) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and is_region(value):
        yield value
    elif depth and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _regions(each, depth - 1)


class Writer(BaseWriter[bytes]):
    holds = frozenset(
        {"overlaps", "comments", "annotations", "suggestions", "metadata", "groups", "times"}
    )

    def encode(self, record: Record, notes: list[str]) -> bytes:
        fields = foreign_fields(record)
        data = {_OWN_ID if key == "id" else key: value for key, value in fields.items()}
        named = {"id": record.id} if record.id else {}
        return msgspec.json.encode(named | {"data": data} | as_task(record, notes))

    def decode(self, piece: bytes) -> Record:
        task = msgspec.json.decode(piece, type=Task)
        return annotated(Record(text=task.data["text"]), task, Findings())

    def save(self, pieces: Iterable[bytes], target: Path) -> None:
        with target.open("wb") as file:
            file.write(b"[")
            for position, piece in enumerate(pieces):
                file.write((b",\n" if position else b"\n") + piece)
            file.write(b"\n]\n")
