"""How a form or a button reaches the domain, and how what it refuses is shown.

A `Form` is for fields that are shown again with their errors. Any other is read as a Struct, with
`annotation.fields`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from tagging.errors import InputError


class Form(forms.Form):
    """Filled from a request that is a POST. Give None for a second form of the same page."""

    def __init__(self, request: HttpRequest | None, **options: Any) -> None:
        posted = request.POST if request and request.method == "POST" else None
        super().__init__(posted, label_suffix="", **options)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """What the domain refuses is shown on the form, which keeps what was typed."""
        try:
            yield
        except InputError as error:
            self.add_error(None, str(error))


@contextmanager
def refusals(request: HttpRequest) -> Iterator[None]:
    """What the domain refuses a button is shown on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def area(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder, "dir": "auto"})


class PercentField(forms.FloatField):
    """Typed as a percentage, and kept as a share of 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{100 * value:g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float:
        return float(super().clean(value)) / 100
