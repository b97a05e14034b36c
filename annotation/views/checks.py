"""The rate of hidden checks."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain.quality import checks
from annotation.models import Layer, Role
from annotation.views.forms import Form
from annotation.views.pages import PageRequest, go_to, page

USUAL = (0, 5, 10, 20, 50, 100)


class RateForm(Form):
    one_in = forms.TypedChoiceField(label="How often", coerce=int)

    def __init__(self, request: PageRequest) -> None:
        now = request.layer.check_one_in
        super().__init__(request, initial={"one_in": now})
        field = self.fields["one_in"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(n, f"One task in {n}" if n else "Off") for n in sorted({now, *USUAL})]


@page(Role.ADJUDICATOR)
def rate(request: PageRequest, layer: Layer) -> HttpResponse:
    form = RateForm(request)
    if form.is_valid():
        checks.set_rate(layer=layer, one_in=form.cleaned_data["one_in"], by=request.user)
        messages.success(request, f"Hidden checks are {'on' if layer.check_one_in else 'off'}.")
        return go_to("quality-checks", layer)
    context = {"form": form, "standing": checks.standing(layer), "tab": "checks"}
    return render(request, "quality/checks.html", context)


layer_urlpatterns = [path("quality/checks/", rate, name="quality-checks")]
