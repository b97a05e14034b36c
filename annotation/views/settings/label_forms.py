"""The forms that describe labels."""

from typing import Any

from django import forms
from django.http import HttpRequest

from annotation.domain.setup import label_fields
from annotation.domain.setup.label_fields import COLORS, LabelFields
from annotation.fields import convert
from annotation.models import Label, Layer
from annotation.views.forms import Form, area

KINDS = [(kind, kind) for kind in Label.ValueKind.values]


def typed_labels(label: str, *, rows: int = 3) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=False,
        widget=area(rows, "PERSON, PLACE, POLICY_ID\nDATE: a calendar day, also a relative one"),
        help_text="Between commas, or one a line. After a colon, say what the label means.",
    )


class AddLabelsForm(Form):
    labels = typed_labels("Names", rows=5)
    preset = forms.ChoiceField(label="Or a preset", required=False)

    def __init__(self, request: HttpRequest, layer: Layer) -> None:
        super().__init__(request)
        self.kind = layer.kind
        fitting = [
            (name, e.title) for name, e in label_fields.presets().items() if e.kind == layer.kind
        ]
        self.fields["preset"].choices = [("", "None"), *fitting]  # type: ignore[attr-defined]

    def new(self) -> list[LabelFields]:
        preset = label_fields.of_preset(self.cleaned_data["preset"], self.kind)
        return [*preset, *label_fields.typed(self.cleaned_data["labels"])]


class ListField(forms.CharField):
    """A list of texts, one a line."""

    def __init__(self, placeholder: str = "", rows: int = 3, **options: Any) -> None:
        super().__init__(required=False, widget=area(rows, placeholder), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = map(str.strip, super().clean(value).splitlines())
        return list(dict.fromkeys(filter(None, lines)))


class LabelForm(Form):
    name = forms.CharField(max_length=100)
    key = forms.CharField(max_length=1, required=False)
    group = forms.CharField(max_length=60, required=False)
    color = forms.TypedChoiceField(
        label="Colour",
        choices=[(n, n) for n in range(COLORS)],
        coerce=int,
        widget=forms.RadioSelect,
    )
    description = forms.CharField(
        required=False, max_length=5000, widget=area(3), help_text="Shown beside the text."
    )
    examples = ListField(help_text="One a line.")
    value_kind = forms.ChoiceField(
        label="Value",
        required=False,
        choices=[("", "none"), *KINDS],
        help_text="Kept apart from the span, such as the calendar day that “18 June” means.",
    )
    choices = ListField(help_text="One a line.")

    def __init__(self, request: HttpRequest, label: Label) -> None:
        super().__init__(request, initial=vars(label))
        rows: list[dict[str, Any]] = [*label.attributes, {}]  # the empty one adds an attribute
        self.attributes = [
            AttributeForm(request, initial=row, prefix=f"attribute{at}")
            for at, row in enumerate(rows)
        ]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(row.is_valid() for row in self.attributes)])

    def given(self) -> LabelFields:
        rows = [row.cleaned_data for row in self.attributes]
        attributes = [row | {"default": row["default"] or None} for row in rows if row["name"]]
        description = self.cleaned_data["description"].replace("\r\n", "\n")
        return convert(
            self.cleaned_data | {"attributes": attributes, "description": description}, LabelFields
        )


class AttributeForm(Form):
    name = forms.CharField(max_length=60, required=False)
    kind = forms.ChoiceField(choices=KINDS, initial="choice")
    choices = ListField("One a line", rows=2)
    default = forms.CharField(max_length=200, required=False)
