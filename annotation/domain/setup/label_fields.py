"""What an admin can say of a label, and where that comes from: a preset, or a typed list."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from tagging.errors import InputError, check_choice
from tagging.spans import Value

COLORS = 12

Short = Annotated[str, Meta(min_length=1, max_length=200)]
Choices = Annotated[list[Short], Meta(max_length=1000)]


class LabelAttribute(msgspec.Struct, forbid_unknown_fields=True):
    """A further value that a span may have, such as "negated"."""

    name: str
    kind: Literal["date", "number", "text", "choice"] = "choice"
    choices: Choices = []
    default: Value | None = None


class LabelFields(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What is left out stays as it is, or is chosen for a new label."""

    name: str | UnsetType = UNSET
    key: str | UnsetType = UNSET
    color: Annotated[int, Meta(ge=0, lt=COLORS)] | UnsetType = UNSET
    group: Annotated[str, Meta(max_length=60)] | UnsetType = UNSET
    description: Annotated[str, Meta(max_length=5000)] | UnsetType = UNSET
    examples: Annotated[list[Short], Meta(max_length=50)] | UnsetType = UNSET
    value_kind: Literal["", "date", "number", "text", "choice"] | UnsetType = UNSET
    choices: Choices | UnsetType = UNSET
    attributes: Annotated[list[LabelAttribute], Meta(max_length=20)] | UnsetType = UNSET


class Preset(msgspec.Struct):
    title: str
    kind: str  # of layer
    labels: list[LabelFields]


@cache
def presets() -> dict[str, Preset]:
    written = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
    return msgspec.convert(written, dict[str, Preset])


def preset(name: str) -> Preset:
    check_choice("preset", name, presets())
    return presets()[name]


def of_preset(name: str, kind: str) -> list[LabelFields]:
    """The labels of a preset for this kind of layer, or none if no preset is named."""
    if name and preset(name).kind != kind:
        raise InputError(f"“{preset(name).title}” is not for a layer of {kind}.")
    return preset(name).labels if name else []


def typed(text: str) -> list[LabelFields]:
    """Names between commas or on lines. After a colon or a tab, a line describes its label."""
    found = []
    for line in text.splitlines():
        names, *description = re.split(r":\s+|:$|\t", line.strip(), maxsplit=1)
        for name in filter(None, map(str.strip, re.split("[,，、]", names))):
            found.append(LabelFields(name=name, description="".join(description).strip()))
    return found
