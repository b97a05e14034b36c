"""Writing any format: the policies, the report, and the check that each record reads back."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tagging.errors import InputError, shorten
from tagging.formats.options import WriteOptions
from tagging.formats.reports import Remark, Written
from tagging.formats.table import FORMATS
from tagging.formats.writing import policies
from tagging.formats.writing.base import BaseWriter
from tagging.publishing import published
from tagging.records import Record
from tagging.spans import Span


class FaultyExport(RuntimeError):
    """What was written does not read back as its source. The fault is the program's."""


def write(records: Iterable[Record], target: Path, options: WriteOptions) -> Written:
    """Writes the records that the format can express. The target is whole or untouched."""
    export = _Export(options)
    with published(target, folder=export.format.folder) as draft:
        export.writer.save(export.pieces(records), draft)
    return export.report


def survey(records: Iterable[Record], options: WriteOptions) -> Written:
    """What `write` would report."""
    export = _Export(options)
    deque(export.pieces(records), maxlen=0)
    return export.report


def writer_for(options: WriteOptions) -> type[BaseWriter[Any]]:
    chosen = FORMATS[options.format]
    if options.tokenizer and not chosen.folder:
        from tagging.formats.huggingface import subword_file

        return subword_file.Writer
    writer: type[BaseWriter[Any]] = chosen.module.Writer
    return writer


class _Export:
    def __init__(self, options: WriteOptions) -> None:
        self.options = options
        self.format = FORMATS[options.format]
        self.by_token = self.format.by_token or bool(options.tokenizer)
        self.writer = writer_for(options)(options)
        self.holds = self.writer.holds
        self.unknown = self._unknown_policy()
        self.report = Written()
        self.present: Counter[str] = Counter()

    def pieces(self, records: Iterable[Record]) -> Iterator[Any]:
        report = self.report
        for position, record in enumerate(records):
            if record.spans is None and not self._takes_unfinished(record):
                report.unfinished += 1
                continue
            notes: list[str] = []
            try:
                fitted = self._fit(record, notes)
                piece = self.writer.encode(fitted, notes)
            except InputError as error:
                report.rejected.append(_remark(record, position, str(error)))
                continue
            self._verify(fitted, piece, position)
            self._count(fitted)
            if notes:
                report.adjusted += [_remark(record, position, note) for note in notes]
            yield piece
        report.lost = {what: n for what, n in self.present.items() if what not in self.holds}

    def _unknown_policy(self) -> str:
        """One of the options' choices, or "keep" where the format has a place for unknowns."""
        if "unknown" in self.holds and self.options.unknown != "reject":
            return "keep"
        return self.options.unknown or ("mask" if self.writer.masks else "reject")

    def _takes_unfinished(self, record: Record) -> bool:
        has_work = "annotations" in self.holds and bool(record.submitted())
        return has_work or "unfinished" in self.holds

    def _fit(self, record: Record, notes: list[str]) -> Record:
        """The record as the format can hold it, by the options' policies."""
        spans, title = record.spans, self.format.title
        if spans is None:
            return record
        if record.unasked and "unasked" not in self.holds:
            raise InputError(
                f"It was finished before {', '.join(record.unasked)} could be marked, and {title} "
                "would claim that there is none. Recheck it, or declare the label absent."
            )
        if len(spans) > 1:
            if self.options.overlaps == "longest":
                record = replace(record, spans=policies.keep_longest(record.text, spans, notes))
            elif "overlaps" not in self.holds:
                way = "Keep the longest (--overlaps longest), or export JSONL"
                policies.check_flat(record.text, spans, f", which {title} cannot express. {way}.")
            elif self.options.overlaps == "reject":
                way = "Remove one, or do not reject overlaps (--overlaps)"
                policies.check_flat(record.text, spans, f". {way}.")
        return self._fit_unknowns(record, notes)

    def _fit_unknowns(self, record: Record, notes: list[str]) -> Record:
        needs_every_tag = self.by_token or self.options.unknown == "reject"
        if record.token_tags and record.tokens and needs_every_tag:
            gaps = policies.untagged(record)
            record = replace(record, spans=sorted([*(record.spans or ()), *gaps]))
        unknown = [span for span in record.spans or () if span.unknown]
        if not unknown or self.unknown == "keep":
            return record
        if self.unknown == "drop-sentence":
            return policies.drop_unknown_sentences(record, notes)
        first = unknown[0].describe(record.text)
        if self.unknown == "reject":
            if "unknown" in self.holds:
                raise InputError(
                    f"{first} is unknown. Settle it, or do not reject unknowns (--unknown)."
                )
            masking = "mask it or leave out its sentence (--unknown mask, drop-sentence)"
            way = masking if self.by_token else "export JSONL"
            raise InputError(f"{first} is unknown, and must not pass for O. Settle it, or {way}.")
        more = f" and {len(unknown) - 1} more" if len(unknown) > 1 else ""
        notes.append(f"Masked {first}{more} as unknown.")
        return record

    def _verify(self, record: Record, piece: Any, position: int) -> None:
        try:
            back = self.writer.decode(piece)
        except InputError as error:
            fault = str(error)
        else:
            if back.text != record.text:
                fault = "Its text differs."
            elif not _same(record.spans or (), back.spans or ()) and not self._only_work(record):
                fault = "Its spans differ."
            elif "annotations" in self.holds and not _same_work(record, back):
                fault = "Its annotations differ."
            else:
                return
        raise FaultyExport(
            f"{_name(record, position)} does not read back from {self.format.title} as it was "
            f"written, so nothing was exported. {fault}"
        )

    def _only_work(self, record: Record) -> bool:
        return record.spans is None and "annotations" in self.holds

    def _count(self, record: Record) -> None:
        present = self.present
        self.report.documents += 1
        for span in record.spans or ():
            self.report.spans += not span.unknown or "unknown" in self.holds
            if span.value is not None or span.value_unknown:
                present["values"] += 1
            if span.attributes:
                present["attributes"] += len(span.attributes)
            if span.comment:
                present["comments"] += 1
        if record.annotations:
            present["annotations"] += len(record.annotations)
        if record.decisions:
            present["decisions"] += len(record.decisions)
        if record.suggestions:
            present["suggestions"] += len(record.suggestions)
        if record.meta and not self.writer.carries.issuperset(record.meta):
            present["metadata"] += 1
        if record.group:
            present["groups"] += 1
        if record.time:
            present["times"] += 1


def _same(source: Sequence[Span], back: Sequence[Span]) -> bool:
    """The known spans are the same, and each unknown one is masked from edge to edge."""
    if source == back:
        return True
    known, known_back = (
        sorted([(span.start, span.end, span.label) for span in spans if not span.unknown])
        for spans in (source, back)
    )
    masked = {at for span in back if span.unknown for at in range(span.start, span.end)}
    return known == known_back and all(
        span.start in masked and span.end - 1 in masked for span in source if span.unknown
    )


def _same_work(source: Record, back: Record) -> bool:
    found = {work.annotator: work.spans for work in back.annotations}
    return all(
        work.annotator in found and _same(work.spans, found[work.annotator])
        for work in source.submitted()
    )


def _name(record: Record, position: int) -> str:
    return record.id or f"document {position + 1} (“{shorten(record.text, 30)}”)"


def _remark(record: Record, position: int, reason: str) -> Remark:
    return Remark(_name(record, position), reason, position)
