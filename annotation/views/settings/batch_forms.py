"""The forms that describe batches."""

from django import forms
from django.http import HttpRequest

from annotation.domain.annotating import batches
from annotation.domain.annotating.batches import BatchFields
from annotation.fields import convert
from annotation.models import Batch, Layer
from annotation.views.forms import Form, PercentField
from tagging import limits


def _people(layer: Layer, listed: list[str], help_text: str) -> forms.MultipleChoiceField:
    """The project's people, and those of `listed` who are not among them."""
    names = set(layer.project.memberships.values_list("user__username", flat=True))
    choices = [(name, name) for name in sorted(names)]
    choices += [(name, f"{name} (not in the project)") for name in listed if name not in names]
    return forms.MultipleChoiceField(
        required=False,
        choices=choices,
        initial=listed,
        widget=forms.CheckboxSelectMultiple,
        help_text=help_text,
    )


class BatchForm(Form):
    name = forms.CharField(max_length=100)
    take = forms.IntegerField(
        label="Documents",
        initial=100,
        min_value=0,
        max_value=batches.LARGEST_SAMPLE,
        help_text="A random sample of the untouched ones. Or move chosen ones from Documents.",
    )
    priority = forms.IntegerField(
        min_value=-1000, max_value=1000, help_text="The highest is served first."
    )
    order = forms.ChoiceField(
        choices=Batch.Order.choices, help_text="A group's documents stay together, in time order."
    )
    annotators = forms.IntegerField(
        label="Annotators for each document", min_value=1, max_value=limits.ANNOTATORS_WANTED
    )
    doubled_share = PercentField(
        label="Share doubled (%)", help_text="These get one annotator more, to measure agreement."
    )
    review_share = PercentField(
        label="Share reviewed (%)", help_text="An adjudicator reads these even if all agree."
    )
    suggestions = forms.BooleanField(label="Show suggestions", required=False)
    paused = forms.BooleanField(label="Paused", required=False)

    def __init__(self, request: HttpRequest, batch: Batch) -> None:
        super().__init__(request, initial=vars(batch))
        listed = [user.username for user in batch.people.all()] if batch.pk else []
        self.fields["people"] = _people(
            batch.layer, listed, "With nobody ticked, anyone may work on it."
        )
        if batch.pk:
            del self.fields["take"]

    def given(self) -> BatchFields:
        return convert({k: v for k, v in self.cleaned_data.items() if k != "take"}, BatchFields)


class PilotForm(Form):
    size = forms.IntegerField(
        label="Documents in the pilot",
        initial=100,
        min_value=1,
        max_value=batches.LARGEST_SAMPLE,
        help_text="A random sample of the untouched ones, served first and without suggestions.",
    )
    then_doubled = PercentField(
        label="Then double this share of the rest (%)",
        initial=0.15,
        help_text="The main batch goes on with one annotator a document, and two for this share.",
    )

    def __init__(self, request: HttpRequest, layer: Layer, everyone: list[str]) -> None:
        super().__init__(request)
        self.fields["people"] = _people(layer, everyone, "Each of them annotates all of the pilot.")
        self.order_fields(["people"])
