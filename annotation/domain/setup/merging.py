"""Merging one label into another. Disagreements between the two disappear."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Q, QuerySet
from msgspec.structs import replace

from annotation.domain.actions import log
from annotation.domain.adjudicating import evidence, gold
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.setup import holding, label_uses, layers
from annotation.domain.walking import chosen_ids
from annotation.models import Annotation, Decision, Job, Label, Layer, Task, User, bulk
from tagging.errors import InputError
from tagging.spans import Span


def merge(*, label: Label, into: Label, by: User | None = None) -> Job:
    """From now on `label` stands for `into`. The job brings gold and conflicts up to date."""
    layer = label.layer
    holding.catch_up(layer)
    checked_under = layer.version
    label.refresh_from_db()
    into.refresh_from_db()
    if into == label or into.layer_id != layer.id or into.retired:
        raise InputError(f"Choose another label of this layer, in use, to merge {label.name} into.")
    before = Label.objects.get(id=into.id)
    _take_over_values(label, into)
    label_uses.check_values_fit(label, into)
    label_uses.check_values_fit(before, into)
    with jobs.change_and_jobs() as then:
        holding.wait_for_holders(layer)  # or the job would miss the work that they are saving
        if layer.version != checked_under:
            raise Clash("Someone has just changed this layer. Look at its labels again.")
        version = layers.next_version(layer)
        if not {label, into} <= set(layer.label_set.current):
            raise Clash("One of the two labels has just been merged.")
        layer.labels.filter(Q(id=label.id) | Q(merged_into=label)).update(merged_into=into)
        layer.labels.filter(id=label.id).exclude(key="").update(former_key=F("key"), key="")
        # Work that says nothing about either part does not speak for the whole.
        if label.retired:
            label.gaps[-1][1] = version
        into.since, into.gaps = max(into.since, label.since), into.gaps + label.gaps
        later = [each for each in (before, label) if each.since == into.since]
        into.imported = all(each.imported for each in later)
        into.key = into.key or label.key
        into.save()
        note = f"{label.name} is now part of {into.name}."
        layers.announce(layer, "label:merged", note, by=by, label=label.id, into=into.id)
        return then(_settling(into, by))


def settle_again(*, label: Label, by: User | None = None) -> Job:
    """Finish a merge into the label whose job was cancelled."""
    return jobs.carry_out(_settling(label, by))


@jobs.job("Merging labels")
def settle_merged(job: Job, progress: jobs.Progress) -> jobs.Result:
    label = Label.objects.get(id=job.params["label"])
    layer = label.layer
    former = [pk for pk in layer.label_set.ids_of(label) if pk != label.id]
    done = doubles = 0
    for ids in chosen_ids(_tasks_naming(layer, former), progress, size=100):
        with transaction.atomic():
            evidence.lock_with_work(ids)
            holding.hold(layer)
            doubles += _drop_doubles(layer, ids) if layer.overlap else 0
            gold.refresh(layer, ids)
        done += len(ids)
    log("gold:settled", by=job.by, layer=layer, label=label.id, count=done)
    return {"documents": done, "doubles": doubles}


def _settling(label: Label, by: User | None) -> Job:
    return settle_merged.new(layer=label.layer, by=by, params={"label": label.id})


def _tasks_naming(layer: Layer, label_ids: Sequence[int]) -> QuerySet[Task]:
    """Those with one of the labels in anything that their gold follows from."""
    marked, weighed, spared, imported = (
        label_uses.naming(label_ids, column)
        for column in ("spans", "weighed", "spared", "imported")
    )
    work = Annotation.objects.filter(marked, task__layer=layer).values("task")
    decided = Decision.objects.filter(marked | weighed | spared, task__layer=layer).values("task")
    return layer.tasks.filter(imported | Q(id__in=work) | Q(id__in=decided))


def _take_over_values(label: Label, into: Label) -> None:
    if label.value_kind and into.value_kind and label.value_kind != into.value_kind:
        raise InputError(
            f"{label.name} takes a {label.value_kind} and {into.name} a {into.value_kind}, so "
            "their values cannot be merged. Give both the same kind of value first."
        )
    into.value_kind = into.value_kind or label.value_kind
    into.choices = list(dict.fromkeys(into.choices + label.choices))
    declared = {each["name"]: each for each in into.attributes}
    for attribute in label.attributes:
        same = declared.setdefault(attribute["name"], attribute)
        same["choices"] = list(
            dict.fromkeys(same.get("choices", []) + attribute.get("choices", []))
        )
    into.attributes = list(declared.values())


def _drop_doubles(layer: Layer, task_ids: Sequence[int]) -> int:
    """Where spans overlap, one range may have had both labels. It keeps one span."""
    labels, dropped = layer.label_set, 0
    work = Annotation.objects.filter(task_id__in=task_ids)
    for pk, packed in work.values_list("id", "spans"):
        spans = labels.unpack(packed)
        if len(single := _single(spans)) < len(spans):
            Annotation.objects.filter(id=pk).update(
                spans=labels.pack(single), revision=F("revision") + 1
            )
            dropped += len(spans) - len(single)
    for pk, packed in Task.objects.filter(id__in=task_ids).values_list("id", "imported"):
        spans = labels.unpack(packed or "[]")
        if len(single := _single(spans)) < len(spans):
            bulk.update(Task, {pk: {"imported": labels.pack(single)}})
            dropped += len(spans) - len(single)
    return dropped


def _single(spans: list[Span]) -> list[Span]:
    kept: dict[tuple[int, int, str | None], Span] = {}
    for span in spans:
        key = (span.start, span.end, span.label)
        kept[key] = _joined(kept[key], span) if key in kept else span
    return list(kept.values())


def _joined(a: Span, b: Span) -> Span:
    """One span with all that two said. Of two different values, a comment keeps the second."""
    value = b.value if a.value is None else a.value
    attributes = (b.attributes or {}) | (a.attributes or {})
    lost = [f"Also had the value {b.value}."] if b.value not in (None, value) else []
    lost += [
        f"Also had {name}: {other}."
        for name, other in (b.attributes or {}).items()
        if attributes[name] != other
    ]
    return replace(
        a,
        unknown=a.unknown and b.unknown,
        value=value,
        value_unknown=value is None and (a.value_unknown or b.value_unknown),
        attributes=attributes or None,
        comment=" ".join(filter(None, [a.comment, b.comment, *lost])),
    )
