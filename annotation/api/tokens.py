"""Correcting one document's tokens and sentences."""

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.domain.identity import access
from annotation.domain.text import token_edits
from annotation.domain.text.token_edits import TokenEdit
from annotation.models import Document, Role, Task
from tagging.text.segmentation import Segments


class TaskTokens(APIView):
    @described("get_tokens", returns=Segments)
    def get(self, request: Call, id: int) -> Response:
        """The tokens and sentences of a task's document, under the present version."""
        return Response(token_edits.segments_of(_document(request, id)))

    @described("correct_tokens", body=TokenEdit, returns=Segments)
    def post(self, request: Call, id: int) -> Response:
        """Split or join tokens or sentences."""
        document, edit = _document(request, id), body(request, TokenEdit)
        return Response(token_edits.correct(document=document, edit=edit, by=request.user))


def _document(request: Call, pk: int) -> Document:
    document = get_object_or_404(Task.objects.select_related("document"), id=pk).document
    access.require(request.user, document.project_id, Role.ADMIN)
    return document


urlpatterns = [path("tasks/<int:id>/tokens", TaskTokens.as_view(), name="task-tokens")]
