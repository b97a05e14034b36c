"""A layer's labels and guidelines, as they travel in a native file."""

from typing import Any

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotation.domain.setup import guidelines, labels
from annotation.domain.setup.label_fields import LabelFields
from annotation.models import Label, Layer, User
from tagging.errors import InputError

LOOKS = ("name", "key", "color")


class _Label(LabelFields, kw_only=True):
    retired: bool = False


class _Scheme(msgspec.Struct, forbid_unknown_fields=True):
    labels: list[_Label] = []
    guidelines: str = ""


def of_layer(layer: Layer) -> dict[str, Any]:
    """Empty if the layer has only bare labels that imports made, as an import would again."""
    current, text = layer.label_set.current, guidelines.text_of(layer)
    if not text and all(label.imported and not _meaning(label) for label in current):
        return {}
    listed = [{name: getattr(label, name) for name in LOOKS} | _meaning(label) for label in current]
    return {"labels": listed} | ({"guidelines": text} if text else {})


def adopt(*, layer: Layer, given: dict[str, Any], by: User | None) -> list[Label]:
    """Give a layer the file's scheme, if it has no labels yet.

    Otherwise nothing changes, since an added label would leave finished work silent about it, and
    an InputError says what the file has that the layer lacks.
    """
    try:
        scheme = msgspec.convert(given, _Scheme)
    except msgspec.ValidationError as error:
        raise InputError(f"It does not fit the format: {error}.") from None
    if layer.labels.exists():
        _check_same(layer, scheme)
        return []
    retired = {each.name for each in scheme.labels if each.retired}
    try:
        with transaction.atomic():
            in_use = [replace(each, retired=False) for each in scheme.labels]
            made = labels.add(layer=layer, new=in_use, by=by)
            for label in made:
                if label.name in retired:
                    labels.retire(label=label, by=by)
            guidelines.write(
                layer=layer, text=guidelines.text_of(layer) or scheme.guidelines, by=by
            )
    finally:
        layer.refresh_from_db(fields=["version"])
        layer.forget_labels()
    _check_same(layer, scheme)
    return made


def _check_same(layer: Layer, scheme: _Scheme) -> None:
    own = {name: _meaning(label) for name, label in layer.label_set.by_name.items()}
    others = [
        each.name or ""
        for each in scheme.labels
        if _meaning(each) not in ({}, own.get(each.name or ""))
    ]
    if scheme.guidelines.strip() not in ("", guidelines.text_of(layer)):
        others.append("the guidelines")
    if others:
        raise InputError(f"The layer keeps its own, which differs in {', '.join(others)}.")


def _meaning(label: Label | _Label) -> dict[str, Any]:
    """What is said of a label beyond its looks."""
    fields = msgspec.to_builtins(msgspec.convert(label, _Label, from_attributes=True))
    return {name: value for name, value in fields.items() if value and name not in LOOKS}
