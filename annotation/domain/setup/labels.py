"""A layer's labels: adding, changing, retiring and restoring them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from django.db import transaction

from annotation.domain.errors import Clash
from annotation.domain.names import check_name
from annotation.domain.setup import label_uses, layers
from annotation.domain.setup.label_fields import COLORS, LabelFields, presets
from annotation.models import Label, Layer, User
from tagging import limits, values
from tagging.errors import InputError

MOST_LABELS = 2000
KEYS = "1234567890dfghijklmnopqrtwxyz"  # in the order given out
# These letters are commands in a span layer. In a token layer, Alt reaches the commands.
COMMANDS = {
    "a": "accept",
    "b": "back",
    "c": "comment",
    "e": "mark every other occurrence",
    "s": "skip",
    "u": "unsure",
    "v": "value",
}
VALUE_FIELDS = {"value_kind", "choices", "attributes"}


def add_labels(
    *, layer: Layer, names: Iterable[str], imported: bool = False, by: User | None = None
) -> list[Label]:
    """Add the labels that the layer lacks, each with a free key and the next colour."""
    new = [LabelFields(name=name) for name in names]
    return add(layer=layer, new=new, imported=imported, by=by)


@transaction.atomic
def add(
    *, layer: Layer, new: Sequence[LabelFields], imported: bool = False, by: User | None = None
) -> list[Label]:
    """Add the labels that the layer lacks. A key that is taken already is replaced."""
    layers.lock(layer)
    # To an import, a label's former name still means that label. An admin may use it anew.
    known = set(layer.label_set.by_name if imported else (e.name for e in layer.label_set.current))
    given = {each.name or "": msgspec.to_builtins(each) for each in new if each.name not in known}
    if not given:
        return []
    check_new(layer, list(given))
    _free_names(layer, list(given))
    version = layers.next_version(layer)
    made = [
        Label(layer=layer, since=version, imported=imported, **{"color": at % COLORS, **fields})
        for at, fields in enumerate(given.values(), start=len(layer.label_set.current))
    ]
    for label in made:
        _check_key(label)
        check_values(label)
    _give_keys(layer, made)
    Label.objects.bulk_create(made)
    note = f"{'New labels' if len(made) > 1 else 'New label'}: {', '.join(given)}."
    layers.announce(layer, "label:added", note, by=by, names=list(given))
    return made


def check_new(layer: Layer, names: list[str]) -> None:
    for name in names:
        check_name("label", name, longest=limits.LABEL_LENGTH)
    if len(layer.label_set.current) + len(names) > MOST_LABELS:
        raise InputError(f"A layer can have at most {MOST_LABELS:,} labels.")


def change(*, label: Label, fields: LabelFields, by: User | None = None) -> None:
    """Change a label. Spans name it by id, so a new name rewrites nobody's work."""
    layer, old = label.layer, Label.objects.get(id=label.id)
    given: dict[str, Any] = msgspec.to_builtins(fields)
    for name, value in given.items():
        setattr(label, name, value)
    check_name("label", label.name, longest=limits.LABEL_LENGTH)
    _check_key(label)
    check_values(label)
    changed = [name for name in given if getattr(label, name) != getattr(old, name)]
    if not changed:
        return
    if VALUE_FIELDS.intersection(changed):
        label_uses.check_values_fit(old, label)
    with transaction.atomic():
        layers.next_version(layer)
        if label not in layer.label_set.current:
            raise Clash(f"{old.name} has just been merged.")
        for other in layer.label_set.current:
            if other != label and other.name == label.name:
                raise Clash(f"There is already a label “{other.name}”. You can merge the two.")
            if other != label and label.key and other.key == label.key:
                raise Clash(f"The key {label.key.upper()} belongs to {other.name}.")
        _free_names(layer, [label.name])
        label.save(update_fields=changed)
        if label.name != old.name:  # open pages, files and taggers may still use the old name
            Label.objects.create(layer=layer, name=old.name, merged_into=label)
        note = " ".join(_notes(old, label, changed))
        layers.announce(layer, "label:changed", note, by=by, label=label.id, fields=changed)


@transaction.atomic
def retire(*, label: Label, by: User | None = None) -> None:
    """Nobody can mark it any more, and an admin may give its key to another. Its spans stay."""
    if not _is_retired(label):
        version = layers.next_version(label.layer)
        label.retired, label.gaps = True, [*label.gaps, [version, version]]
        label.key, label.former_key = "", label.key
        label.save(update_fields=["retired", "key", "former_key", "gaps"])
        note = f"{label.name} is no longer marked."
        layers.announce(label.layer, "label:retired", note, by=by, label=label.id)


@transaction.atomic
def restore(*, label: Label, by: User | None = None) -> None:
    """What was annotated while it was retired says nothing about it."""
    if _is_retired(label):
        label.retired = False
        label.gaps[-1][1] = layers.next_version(label.layer)
        label.key, label.former_key = label.former_key, ""
        _give_keys(label.layer, [label])
        label.save(update_fields=["retired", "key", "former_key", "gaps"])
        note = f"{label.name} is marked again."
        layers.announce(label.layer, "label:restored", note, by=by, label=label.id)


def check_values(label: Label) -> None:
    """Check what the label says of values, and put its attributes' defaults in stored form."""
    if label.value_kind == Label.ValueKind.CHOICE and not label.choices:
        raise InputError(f"{label.name}'s value is a choice, so list what can be chosen.")
    names = set()
    for attribute in label.attributes:
        name, kind, choices = attribute["name"], attribute["kind"], attribute.get("choices", ())
        check_name("attribute", name, longest=60)
        if name in names:
            raise InputError(f"{label.name} has two attributes called “{name}”.")
        names.add(name)
        if kind == Label.ValueKind.CHOICE and not choices:
            raise InputError(f"“{name}” is a choice, so list what can be chosen, such as no, yes.")
        if attribute.get("default") is not None:
            try:
                attribute["default"] = values.check(kind, attribute["default"], choices)
            except InputError as error:
                raise InputError(f"The default of “{name}”: {error}") from None


def _is_retired(label: Label) -> bool:
    layers.lock(label.layer)
    label.refresh_from_db(fields=["retired", "key", "former_key", "gaps"])
    return label.retired


def _keys_of(layer: Layer) -> str:
    return KEYS + "".join(COMMANDS) if layer.token_tags else KEYS


def _check_key(label: Label) -> None:
    key = label.key = label.key.lower()
    if key and key not in set(_keys_of(label.layer)):
        why = f"already means “{COMMANDS[key]}”" if key in COMMANDS else "is not free for labels"
        raise InputError(
            f"The key {key.upper()} {why}. Use a digit or one of these letters: "
            f"{' '.join(sorted(filter(str.isalpha, _keys_of(label.layer).upper())))}."
        )


def _give_keys(layer: Layer, labels: Sequence[Label]) -> None:
    """Each keeps the key that it asks for, if that is free. A known tag gets its usual one.

    The key of a merged or retired label is given only on request: people's fingers still mean that.
    """
    free = dict.fromkeys(_keys_of(layer))
    for label in layer.label_set.current:
        free.pop(label.key, None)
    usual = {tag.name: tag.key or "" for tag in presets()["upos"].labels if layer.token_tags}
    for label in labels:
        wish = label.key or usual.get(label.name, "")
        label.key = wish if wish in free else ""
        free.pop(label.key, None)
    remembered = set(layer.labels.values_list("former_key", flat=True))
    left = (key for key in free if key not in remembered)
    for label in labels:
        label.key = label.key or next(left, "")


def _free_names(layer: Layer, names: list[str]) -> None:
    for former in layer.labels.filter(name__in=names, merged_into__isnull=False):
        former.name = f"{former.name[:80]} #{former.id}"
        former.save(update_fields=["name"])


def _notes(old: Label, label: Label, changed: list[str]) -> Iterator[str]:
    if "name" in changed:
        yield f"{old.name} is now called {label.name}."
    if "key" in changed:
        yield f"{label.name} now has {f'the key {label.key.upper()}' if label.key else 'no key'}."
    if "description" in changed:
        yield f"{label.name} now reads: “{label.description}”"
    if "examples" in changed:
        yield f"{label.name} has other examples."
    if VALUE_FIELDS.intersection(changed):
        yield f"{label.name} takes other values or attributes."
    if {"color", "group"}.intersection(changed):
        yield f"{label.name} has another colour or group."
