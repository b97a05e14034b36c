"""The Project tab."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse

from annotation.domain.setup import projects
from annotation.domain.setup.projects import ProjectFields
from annotation.fields import convert
from annotation.models import Layer, Role
from annotation.views.forms import Form, area
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.tabs import show

DATE_ORDERS = [(None, "Not known"), (True, "Day first: 3 April"), (False, "Month first: March 4")]


class ProjectForm(Form):
    name = forms.CharField(max_length=100)
    description = forms.CharField(
        required=False, max_length=2000, widget=area(3), help_text="Shown on everyone's home page."
    )
    day_first = forms.NullBooleanField(
        label="How 03/04 reads in these documents",
        widget=forms.Select(choices=DATE_ORDERS),
        help_text="While it is not known, such a date is offered no value. Saved values stay.",
    )


@page(Role.ADMIN)
def edit(request: PageRequest, layer: Layer) -> HttpResponse:
    form = ProjectForm(request, initial=vars(layer.project))
    if form.is_valid():
        with form.refusals():
            fields = convert(form.cleaned_data, ProjectFields)
            projects.change(project=layer.project, fields=fields, by=request.user)
            messages.success(request, "Saved.")
            return go_to("settings-project", layer)
    return show(request, "settings-project", "project", form=form)
