"""The audit log."""

from datetime import datetime
from typing import Any

import msgspec
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.paging import Page, page_of
from annotation.domain.operating import audit
from annotation.fields import query
from annotation.models import Action


class AuditEntry(msgspec.Struct):
    id: int
    time: datetime
    verb: str
    by: str | None
    project: str | None
    layer: str | None
    task: int | None
    details: dict[str, Any]

    @classmethod
    def of(cls, action: Action) -> "AuditEntry":
        return cls(
            action.id,
            action.time,
            action.verb,
            action.by.username if action.by else None,
            action.project.slug if action.project else None,
            action.layer.name if action.layer else None,
            action.task_id,
            audit.details(action),
        )


class Audit(APIView):
    @described("list_actions", query=audit.AuditFilter, returns=Page[AuditEntry])
    def get(self, request: Call) -> Response:
        """Who did and downloaded what in the projects that you are an admin of, newest first."""
        rows = audit.actions_for(request.user, query(request, audit.AuditFilter))
        return Response(page_of(request, rows, AuditEntry.of))


urlpatterns = [path("audit", Audit.as_view(), name="audit")]
