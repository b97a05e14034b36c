"""A JSON object's keys as a record's fields. Those that have no field go into its metadata."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from msgspec.structs import replace

from tagging.errors import InputError, converted, shorten
from tagging.formats.reading.findings import Findings, merged
from tagging.records import Record, Work
from tagging.spans import QuotedSpan, Span

T = TypeVar("T")

ROLES = ("text", "id", "group", "time", "split")
_RECORD_KEYS = frozenset(Record.__struct_fields__)
_WORK_KEYS = frozenset(Work.__struct_fields__)
_SPAN_KEYS = frozenset(QuotedSpan.__struct_fields__)
# In another tool's file, a key such as "sentences" is the user's own and not the native one.
_ONLY_NATIVE = _RECORD_KEYS - {*ROLES, "meta"}


def native_record(item: dict[str, Any], picked: Mapping[str, str], findings: Findings) -> Record:
    """`picked` has the keys that the user chose for some roles."""
    fields = _fields(item, roles_among(item, picked))
    if not isinstance(text := fields.get("text"), str):
        if "text" in item:
            raise InputError("The record needs a string under “text”, not null or anything else.")
        keys = shorten(", ".join(item), 100) or "none"
        raise InputError(f"The record needs a string under “text”. Its keys are: {keys}.")
    _credit_annotators(fields)
    extras = {key: fields.pop(key) for key in list(fields) if key not in _RECORD_KEYS}
    for key in extras:
        findings.count(f"key “{shorten(key)}”")
    unmodelled: list[dict[str, Any]] = []
    for key in ("spans", "suggestions"):
        if fields.get(key) is not None:
            fields[key] = _spans(fields[key], text, unmodelled)
    if isinstance(fields.get("annotations"), list):
        fields["annotations"] = [_work(work, text, unmodelled) for work in fields["annotations"]]
    if unmodelled:
        extras["other_keys"] = unmodelled
        findings.count("spans or annotations with other keys", len(unmodelled))
    if extras or "meta" in fields:
        meta = fields.get("meta", {})
        fields["meta"] = merged(meta if isinstance(meta, dict) else {"meta": meta}, extras)
    return converted(fields, Record, "The record does not fit the format")


def foreign_record(item: dict[str, Any], picked: Mapping[str, str], findings: Findings) -> Record:
    """Of another tool's keys, only the text, id, group, time, split and meta are taken."""
    renamed = {}
    for key, value in item.items():
        clashes = key.lower() in _ONLY_NATIVE and key not in picked.values()
        renamed[f"original_{key}" if clashes else key] = value
    return native_record(renamed, picked, findings)


def foreign_fields(record: Record) -> dict[str, Any]:
    """The keys that another tool can carry along for `foreign_record` to read again."""
    return {key: value for key in (*ROLES, "meta") if (value := getattr(record, key))}


def shaped(value: object, shape: type[T], what: str) -> T:
    """Part of another tool's record as the type that the tool's documentation gives it."""
    return converted(value, shape, f"{what} is not as the format has it", strict=False)


def with_spans(record: Record, spans: list[Span], annotator: str) -> Record:
    """Spans that name nobody are gold."""
    if annotator:
        return replace(record, annotations=[Work(annotator, spans)])
    return replace(record, spans=spans)


def roles_among(keys: Collection[str], picked: Mapping[str, str]) -> dict[str, str]:
    """The key that plays each role: the one picked, or the role's name however it is cased."""
    spelled = {key.strip().lower(): key for key in keys}
    found = {role: role if role in keys else spelled[role] for role in ROLES if role in spelled}
    return found | {role: key for role, key in picked.items() if role in ROLES}


def _fields(item: dict[str, Any], roles: dict[str, str]) -> dict[str, Any]:
    """The item with its keys spelled as a record's fields are."""
    fields = {}
    for key, value in _present(item).items():
        if key not in roles.values():
            name = key.lower() if key.lower() in _RECORD_KEYS and key.lower() not in item else key
            fields[f"original_{name}" if name in roles else name] = value
    for role, key in roles.items():
        if (value := item.get(key)) not in (None, "") or (role == "text" and value == ""):
            fields[role] = _string(value)
    return fields


def _credit_annotators(fields: dict[str, Any]) -> None:
    """Spans that name an `annotator`, or whose record does, are that person's and not gold."""
    spans = fields.get("spans")
    if not isinstance(spans, list) or "annotations" in fields:
        return
    own = fields.pop("annotator") if type(fields.get("annotator")) in (str, int) else ""
    theirs: dict[str, list[object]] = {str(own): []} if own != "" else {}
    for span in spans:
        name = span.pop("annotator", None) if isinstance(span, dict) else None
        theirs.setdefault(str(own if name is None else name), []).append(span)
    if theirs.keys() - {""}:
        fields["spans"] = theirs.pop("", None)
        fields["annotations"] = [{"annotator": name, "spans": x} for name, x in theirs.items()]


def _present(item: dict[str, Any]) -> dict[str, Any]:
    """A null is the same as a key left out."""
    return {key: value for key, value in item.items() if value is not None}


def _string(value: object) -> object:
    """A number that stands for a name, as a string. pandas writes 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, float) else value


def _work(item: object, text: str, unmodelled: list[dict[str, Any]]) -> object:
    if not isinstance(item, dict):
        return item
    work = _present(item)
    if not _WORK_KEYS.issuperset(work):
        unmodelled.append({k: v for k, v in work.items() if k not in _WORK_KEYS - {"annotator"}})
    if "annotator" in work:
        work["annotator"] = _string(work["annotator"])
    if "spans" in work:
        work["spans"] = _spans(work["spans"], text, unmodelled)
    return work


def _spans(items: object, text: str, unmodelled: list[dict[str, Any]]) -> list[Span]:
    if not isinstance(items, list):
        raise InputError("Spans must be a list.")
    spans = []
    for item in items:
        if isinstance(item, list) and len(item) == 3:
            item = dict(zip(("start", "end", "label"), item, strict=True))
        if not isinstance(item, dict):
            raise InputError(
                'A span must be an object, as in {"start": 0, "end": 4, "label": "X"}.'
            )
        if not _SPAN_KEYS.issuperset(item):
            unmodelled.append(item)
        quoted = converted(_present(item), QuotedSpan, "A span is wrong", strict=False)
        spans.append(quoted.checked(text))
    return spans
