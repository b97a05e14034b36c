"""The Webhooks tab of Settings."""

from django import forms
from django.conf import settings
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.operating import webhooks
from annotation.models import Delivery, Layer, Role
from annotation.views.forms import Form
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.tabs import show

LATEST = 5  # deliveries that are shown for each


class WebhookForm(Form):
    url = forms.CharField(label="Address", max_length=2000, widget=forms.URLInput)


@page(Role.ADMIN)
def every_webhook(request: PageRequest, layer: Layer) -> HttpResponse:
    form, made = WebhookForm(request), None
    if form.is_valid():
        with form.refusals():
            made = webhooks.add(project=layer.project, **form.cleaned_data, by=request.user)
            form = WebhookForm(None)
    latest = Prefetch("deliveries", Delivery.objects.order_by("-id")[:LATEST], to_attr="latest")
    rows = layer.project.webhooks.order_by("id").prefetch_related(latest)
    context = {"form": form, "made": made, "rows": rows, "allowed": settings.WEBHOOK_URLS}
    return show(request, "settings-webhooks", "webhooks", **context)


@page(Role.ADMIN)
@require_POST
def remove(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    webhooks.remove(webhook=get_object_or_404(layer.project.webhooks, id=id), by=request.user)
    return go_to("settings-webhooks", layer)


layer_urlpatterns = [
    path("settings/webhooks/", every_webhook, name="settings-webhooks"),
    path("settings/webhooks/<int:id>/remove", remove, name="settings-remove-webhook"),
]
