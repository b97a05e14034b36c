"""What a release says about itself."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import msgspec

from annotation import __version__
from annotation.domain import records
from annotation.domain.exporting.frozen import SPLITS, UNSPLIT, split_of
from annotation.domain.exporting.selection import Selection
from annotation.domain.records import Part
from annotation.models import Layer, Task
from tagging.formats import Written
from tagging.gold import settle
from tagging.records import Record

EXAMPLES = 20
_AGREEMENT = (
    *("documents", "span_f1", "span_f1_interval", "labels"),
    *("token_kappa", "token_alpha", "unitizing_alpha"),
)


def contract(layer: Layer) -> dict[str, Any]:
    tokenization = layer.project.tokenization
    normalization = tokenization.normalization
    return {
        "goldspan": __version__,
        "offsets": "half-open ranges of Unicode code points in the text as it was imported",
        "normalization": {"steps": normalization.steps, "unicode": normalization.unicode_version},
        "tokenization": {
            "id": tokenization.id,
            "tokenizer": tokenization.tokenizer,
            "settings": tokenization.settings,
            "libraries": tokenization.libraries,
        },
        "layer": {"kind": layer.kind, "version": layer.version, "rules": asdict(layer.rules)},
    }


def counts(
    selection: Selection, written: Mapping[str, Written], released: Iterable[Record]
) -> dict[str, dict[str, Any]]:
    """For each split: what it holds, how its gold came to be, and what it had to do without."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    bases: dict[str, Counter[str]] = defaultdict(Counter)
    for record in released:
        known = [span for span in record.spans or () if span.label and not span.unknown]
        basis = _bases(record) if known and selection.options.source == "gold" else {}
        labels[split_of(record)].update(span.label or "" for span in known)
        bases[split_of(record)].update(basis.get(span, selection.options.source) for span in known)
    waiting = {split or UNSPLIT: states for split, states in selection.waiting.items()}

    def of_split(split: str) -> dict[str, Any]:
        states, report = waiting.get(split, Counter()), written.get(split, Written())
        return {
            "lost_to_conflicts": states[Task.State.DISPUTED],
            "unfinished": states.total() - states[Task.State.DISPUTED],
            "rejected": len(report.rejected),
            "documents": report.documents,
            "spans": report.spans,
            "labels": dict(sorted(labels[split].items())),
            "basis": dict(sorted(bases[split].items())),
        }

    return {split: of_split(split) for split in SPLITS if split in written or split in waiting}


def _bases(record: Record) -> dict[Any, str]:
    work = {each.annotator: each.spans for each in record.submitted()}
    imported = None if record.derived else record.spans
    outcome = settle(work, wanted=record.wanted, imported=imported, rulings=record.decisions)
    return {span: basis.value for span, basis in outcome.gold.items()}


def agreement(selection: Selection) -> dict[str, Any] | None:
    """On all that two people have annotated: without the disputed documents it would flatter."""
    from tagging.metrics.agreement import agreement

    doubled = selection.tasks().filter(submitted__gte=2)
    found = records.stream(selection.layer, doubled, Part.TOKENS | Part.WORK)
    report = agreement(record for _, record in found)
    people = {pair[side] for pair in report["pairs"] for side in "ab"}
    summary = {key: report[key] for key in _AGREEMENT} | {"annotators": len(people)}
    return summary if report["documents"] else None


def difference(before: Iterable[Record], after: Iterable[Record]) -> dict[str, Any]:
    """The documents that came, went, changed their spans or tokens, or moved to another split."""
    earlier = {record.id: _fingerprint(record) for record in before}
    kinds = ("added", "removed", "spans_changed", "tokens_changed", "moved")
    found: dict[str, list[str | None]] = {kind: [] for kind in kinds}
    for record in after:
        if record.id not in earlier:
            found["added"].append(record.id)
            continue
        pairs = zip(kinds[2:], earlier.pop(record.id), _fingerprint(record), strict=True)
        for kind in (kind for kind, old, new in pairs if old != new):
            found[kind].append(record.id)
    found["removed"] = list(earlier)
    return {kind: {"count": len(ids), "examples": ids[:EXAMPLES]} for kind, ids in found.items()}


def _fingerprint(record: Record) -> tuple[bytes, bytes, str]:
    spans = [span.bare() for span in record.spans or ()]
    return _digest(spans), _digest((record.tokens, record.sentences, record.forms)), record.split


def _digest(value: object) -> bytes:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=8).digest()
