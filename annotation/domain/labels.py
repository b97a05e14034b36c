"""A layer's labels."""

from collections.abc import Iterable

from django.db import transaction

from annotation.domain import layers
from annotation.domain.names import check_name
from annotation.models import Label, Layer, User
from tagging.errors import InputError

MOST_LABELS = 2000
COLORS = 12
KEYS = "123456789dfghijklmnopqrtwxyz0"  # in the order given out; the other letters are commands


@transaction.atomic
def add_labels(
    *, layer: Layer, names: Iterable[str], imported: bool = False, by: User | None = None
) -> list[Label]:
    """Add the labels that the layer lacks, each with a free key and the next colour."""
    version = layers.next_version(layer)  # which also makes other writers of labels wait
    known = layer.label_set.by_name
    names = [name for name in dict.fromkeys(names) if name not in known]
    check_new(layer, names)
    taken = {label.key for label in known.values()}
    free = (key for key in KEYS if key not in taken)
    made = Label.objects.bulk_create(
        Label(
            layer=layer,
            name=name,
            key=next(free, ""),
            color=number % COLORS,
            since=version,
            imported=imported,
        )
        for number, name in enumerate(names, start=len(known))
    )
    layers.announce(layer, "label:added", f"New: {', '.join(names)}.", by=by, names=names)
    return made


def check_new(layer: Layer, names: list[str]) -> None:
    for name in names:
        check_name("label", name, longest=100)
    if len(layer.label_set.by_name) + len(names) > MOST_LABELS:
        raise InputError(f"A layer can have at most {MOST_LABELS:,} labels.")
