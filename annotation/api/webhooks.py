"""A project's webhooks."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.paging import Page, page_of
from annotation.domain.identity import access
from annotation.domain.operating import webhooks
from annotation.models import Delivery, Role, Webhook


class NewWebhook(msgspec.Struct, forbid_unknown_fields=True):
    url: Annotated[str, msgspec.Meta(max_length=2000)]


class WebhookView(msgspec.Struct):
    id: int
    url: str


class MadeWebhook(WebhookView):
    secret: str  # that its messages are signed with; it is not shown again


class DeliveryView(msgspec.Struct):
    message: dict[str, Any]
    delivered: bool
    attempts: int
    outcome: str
    next_attempt: datetime | None

    @classmethod
    def of(cls, row: Delivery) -> "DeliveryView":
        return cls(row.message, row.delivered, row.attempts, row.outcome, row.due)


class Webhooks(APIView):
    @described("list_webhooks", returns=list[WebhookView])
    def get(self, request: Call, slug: str) -> Response:
        """The addresses that are told when the project's jobs end."""
        rows = access.project(request.user, slug, Role.ADMIN).webhooks.order_by("id")
        return Response([WebhookView(each.id, each.url) for each in rows])

    @described("add_webhook", body=NewWebhook, returns=MadeWebhook, status=201)
    def post(self, request: Call, slug: str) -> Response:
        """Add an address, which must be under one that the operator allows."""
        project = access.project(request.user, slug, Role.ADMIN)
        made = webhooks.add(project=project, url=body(request, NewWebhook).url, by=request.user)
        return Response(MadeWebhook(made.id, made.url, made.secret), 201)


class OneWebhook(APIView):
    @described("remove_webhook", status=204)
    def delete(self, request: Call, id: int) -> Response:
        """Stop telling an address. Messages that wait for it are dropped."""
        webhooks.remove(webhook=_webhook(request, id), by=request.user)
        return Response(status=204)


class Deliveries(APIView):
    @described("list_deliveries", returns=Page[DeliveryView])
    def get(self, request: Call, id: int) -> Response:
        """The last week's messages, the newest first."""
        rows = _webhook(request, id).deliveries.order_by("-id")
        return Response(page_of(request, rows, DeliveryView.of))


def _webhook(request: Call, pk: int) -> Webhook:
    webhook = get_object_or_404(Webhook, id=pk)
    access.require(request.user, webhook.project_id, Role.ADMIN)
    return webhook


urlpatterns = [
    path("projects/<str:slug>/webhooks", Webhooks.as_view(), name="webhooks"),
    path("webhooks/<int:id>", OneWebhook.as_view(), name="webhook"),
    path("webhooks/<int:id>/deliveries", Deliveries.as_view(), name="deliveries"),
]
