"""Checking the spans that a person sends."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from annotation.domain.text import segments
from annotation.models import Label, Task
from tagging import limits, values
from tagging.errors import InputError
from tagging.spans import Offsets, QuotedSpan, Span, check_inside


def tokens_for(task: Task) -> Sequence[Offsets]:
    """As much of its tokens as the rules need: none, in most span layers."""
    return segments.of_task(task).tokens if task.layer.rules.needs_tokens else ()


def checked(
    task: Task,
    sent: Sequence[Span],
    *,
    before: Collection[Span] = (),
    tokens: Sequence[Offsets] = (),
) -> list[Span]:
    """The spans in order, once their quotes, labels, values and the layer's rules are checked.

    A retired label may stay where it was `before`, but marks nothing new. Whoever checks one
    task many times passes its `tokens`.
    """
    if len(sent) > limits.SPANS:
        raise InputError(f"A document can have at most {limits.SPANS:,} spans.")
    layer, text = task.layer, task.document.text
    standing = {(span.start, span.end, span.label) for span in before}
    spans = []
    for span in sent:
        check_inside(text, span)
        if isinstance(span, QuotedSpan):
            span = span.checked(text)
        if span.label:
            label = layer.label_set.by_name.get(span.label)
            if label is None:
                raise InputError(f"{span.describe(text)} has a label that this layer lacks.")
            if label.retired and (span.start, span.end, label.name) not in standing:
                raise InputError(f"{span.describe(text)} has a label that is retired.")
            span = fitted(text, span, label)
        spans.append(span)
    tokens = tokens or tokens_for(task)
    layer.rules.check(text, spans, tokens, {(start, end) for start, end, _ in standing})
    return sorted(spans)


def fitted(text: str, span: Span, label: Label) -> Span:
    """The span under its label's present name, with values of the kinds that the label takes.

    An attribute at its default is left out, so that two people who mean the same agree.
    """
    if span.label == label.name and span.value is None and span.attributes is None:
        return span
    value, attributes = span.value, dict(span.attributes or {})
    try:
        if value is not None and span.value_unknown:
            raise InputError("it has a value, and also says that its value is unknown.")
        if value is not None and label.value_kind:
            value = values.check(label.value_kind, value, label.choices)
        for declared in label.attributes:
            name = declared["name"]
            if name in attributes:
                choices = declared.get("choices", ())
                attributes[name] = values.check(declared["kind"], attributes[name], choices)
                if attributes[name] == declared.get("default"):
                    del attributes[name]
    except InputError as error:
        raise InputError(f"{span.describe(text)}: {error}") from None
    return replace(span, label=label.name, value=value, attributes=attributes or None)
