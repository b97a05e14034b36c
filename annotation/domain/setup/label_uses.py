"""Where a label is used."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec
from django.db.models import Q, QuerySet

from annotation.domain import actions
from annotation.domain.annotating import marks
from annotation.domain.walking import chosen_ids
from annotation.models import Annotation, Decision, GoldSpan, Label, Layer, Suggestion
from tagging.errors import InputError
from tagging.spans import Span


class LabelUses(msgspec.Struct):
    gold_spans: int
    annotations: int  # drafts too


def count(label: Label) -> LabelUses:
    return LabelUses(label.gold.count(), _annotations(label).count())


def naming(label_ids: Sequence[int], column: str = "spans", *, details: bool = False) -> Q:
    """Rows whose column may name one of the labels; with `details`, and have a value too.

    Packed, a label's id ends its span or comes before the details.
    """
    found = Q(id__in=[])
    for pk in label_ids:
        found |= Q(**{f"{column}__contains": f",{pk},{{"})
        if not details:
            found |= Q(**{f"{column}__contains": f",{pk}]"})
    return found


def unused(layer: Layer, label_ids: Collection[int]) -> set[int]:
    """Those of the labels that nobody has described or merged, and that no stored span names."""
    plain = layer.labels.filter(id__in=label_ids, description="", merged_into=None)
    left = set(plain.values_list("id", flat=True))
    left -= set(layer.labels.values_list("merged_into_id", flat=True))
    for spans in _stored_spans(layer) if left else ():
        left -= {label for _, _, label, *_ in spans}
    return left


def check_values_fit(old: Label, new: Label) -> None:
    """Refuse to give a label's spans the values and attributes of `new` if they would change."""
    defaults = {each["name"]: each.get("default") for each in new.attributes}
    for attribute in old.attributes:
        name, default = attribute["name"], attribute.get("default")
        if default is not None and defaults.get(name, default) != default and _is_used(old):
            raise InputError(
                f"The default of “{name}” must stay “{default}”: the spans of {old.name} that "
                "were left at it would change their meaning."
            )
    for document, text, span in _detailed_spans(old):
        try:
            fitted = marks.fitted(text, span, new)
        except InputError as error:
            raise InputError(f"Work in “{document}” does not fit. {error}") from None
        if (fitted.value, fitted.attributes) != (span.value, span.attributes):
            raise InputError(
                f"Work in “{document}” does not fit: {span.describe(text)} has a value or an "
                "attribute that would now be written otherwise. Change that span first."
            )


def _annotations(label: Label, *, details: bool = False) -> QuerySet[Annotation]:
    marked = naming(label.layer.label_set.ids_of(label), details=details)
    return Annotation.objects.filter(marked, task__layer=label.layer)


def _is_used(label: Label) -> bool:
    return label.gold.exists() or _annotations(label).exists()


def _stored_spans(layer: Layer) -> Iterator[list[list[Any]]]:
    """Every list of spans that will be read again, as `LabelSet.rows` gives it."""
    for rows, columns in (
        (layer.tasks.all(), ["imported"]),
        (layer.suspicions.all(), ["spans", "suggested"]),
        (Suggestion.objects.filter(task__layer=layer), ["spans"]),
        (Annotation.objects.filter(task__layer=layer), ["spans", "dismissed"]),
        (Decision.objects.filter(task__layer=layer), ["spans", "weighed", "spared"]),
    ):
        for row in rows.values_list(*columns).iterator():
            yield from (msgspec.json.decode(packed) for packed in row if packed)
    revisions = actions.changes(layer).filter(data__has_key="removed")  # which a history shows
    for data in revisions.values_list("data", flat=True).iterator():
        yield data["added"] + data["removed"]


def _detailed_spans(label: Label) -> Iterator[tuple[str, str, Span]]:
    labels, where = label.layer.label_set, ("task__document__external_id", "task__document__text")
    for ids in chosen_ids(_annotations(label, details=True)):
        rows = Annotation.objects.filter(id__in=ids).values_list(*where, "spans")
        for document, text, packed in rows:
            yield from ((document, text, s) for s in labels.unpack(packed) if s.label == label.name)
    for ids in chosen_ids(label.gold.exclude(details="")):
        gold = GoldSpan.objects.filter(id__in=ids).values_list(*where, "start", "end", "details")
        for document, text, start, end, details in gold:
            yield document, text, labels.span(start, end, label.id, msgspec.json.decode(details))
