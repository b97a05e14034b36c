"""The Guidelines tab."""

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from annotation.domain.errors import Clash
from annotation.domain.setup import guidelines
from annotation.fields import query
from annotation.models import Layer, Role
from annotation.views.forms import Form, area
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.tabs import show

HINT = "# What to mark\n\n- Mark the whole name, without titles.\n- If you cannot tell, press U."
HISTORY = 50  # changes shown


class Opened(msgspec.Struct):
    version: int | None = None


class GuidelinesForm(Form):
    text = forms.CharField(required=False, max_length=guidelines.LONGEST, widget=area(20, HINT))
    based_on = forms.IntegerField(widget=forms.HiddenInput)


@page(Role.ADMIN)
def edit(request: PageRequest, layer: Layer) -> HttpResponse:
    newest = guidelines.current(layer)
    shown = guidelines.current(layer, query(request, Opened).version) or newest
    initial = {"text": shown.text if shown else "", "based_on": newest.version if newest else 0}
    form = GuidelinesForm(request, initial=initial)
    theirs = None
    if form.is_valid():
        with form.refusals():
            try:
                guidelines.write(layer=layer, **form.cleaned_data, by=request.user)
            except Clash:  # once they have seen what the other changed, saving again is meant
                theirs = guidelines.changes_since(layer, form.cleaned_data["based_on"])
                form.data = {"text": form.cleaned_data["text"], "based_on": initial["based_on"]}
                raise
            messages.success(request, "Saved. Annotators will see what has changed.")
            return go_to("settings-guidelines", layer)
    return show(
        request,
        "settings-guidelines",
        "guidelines",
        form=form,
        html=guidelines.render((form["text"].value() or "")[: guidelines.LONGEST]),
        older=shown if shown != newest else None,
        theirs=theirs,
        written=set(layer.guidelines.values_list("version", flat=True)),
        history=layer.changes.select_related("by").order_by("-id")[:HISTORY],
    )


@page(Role.ADMIN)
@require_POST
def preview(request: PageRequest, layer: Layer) -> HttpResponse:
    return HttpResponse(guidelines.render(request.POST.get("text", "")[: guidelines.LONGEST]))
