"""What the browser's editor needs to know of a layer, and the values that it is offered."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django.utils.crypto import salted_hmac
from msgspec.structs import replace

from annotation.models import Layer, Task, User
from tagging import values
from tagging.rules import Rules
from tagging.spans import Span, Value


class EditorLabel(msgspec.Struct):
    name: str
    key: str
    color: int
    description: str
    examples: list[str]
    group: str
    value_kind: str
    choices: list[str]
    attributes: list[dict[str, Any]]
    retired: bool


class EditorLayer(msgspec.Struct):
    name: str
    kind: str
    version: int
    rules: Rules
    labels: list[EditorLabel]


def layer_view(layer: Layer) -> dict[str, Any]:
    """The layer as plain data, for a template to `embed`."""
    labels = layer.label_set.current
    shown = [msgspec.convert(label, EditorLabel, from_attributes=True) for label in labels]
    view = EditorLayer(layer.name, layer.kind, layer.version, layer.rules, shown)
    plain: dict[str, Any] = msgspec.to_builtins(view)
    return plain


def owner(layer: Layer, user: User) -> str:
    """Names the unsaved work in the browser, apart from other people's and installations'."""
    return salted_hmac("unsaved work", f"{user.id}:{layer.id}").hexdigest()[:16]


def offer(layer: Layer, label_name: str, quote: str, event_time: str | None) -> Value | None:
    """The value that these words plainly have under a label, or None."""
    label = layer.label_set.by_name.get(label_name)
    if not (label and label.value_kind):
        return None
    return values.offer(
        label.value_kind,
        quote,
        event_time=event_time or None,
        day_first=layer.project.day_first,
        choices=label.choices,
    )


def with_offered_values(task: Task, spans: Sequence[Span]) -> list[Span]:
    """Each span that takes a value and says nothing of it gets the offer, or value unknown."""
    layer, document = task.layer, task.document
    valued = {name for name, label in layer.label_set.by_name.items() if label.value_kind}

    def filled(span: Span) -> Span:
        if span.label not in valued or span.value is not None or span.value_unknown:
            return span
        value = offer(layer, span.label, document.text[span.start : span.end], document.time)
        return replace(span, value=value, value_unknown=value is None)

    return [filled(span) for span in spans]
