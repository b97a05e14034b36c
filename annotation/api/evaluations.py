"""Scoring taggers and annotators against the gold."""

from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.calls import Call, LayerQuery, layer_and_body, layer_in_query
from annotation.api.description import described
from annotation.api.jobs import JobView, started
from annotation.api.paging import Page, page_of
from annotation.domain.taggers import evaluation
from annotation.models import Role


class Evaluations(APIView):
    @described("list_evaluations", query=LayerQuery, returns=Page[JobView])
    def get(self, request: Call, slug: str) -> Response:
        """The jobs of a layer's evaluations, the newest first."""
        found = evaluation.latest(layer_in_query(request, slug, Role.ADMIN))
        return Response(page_of(request, found, JobView.of))

    @described("evaluate", body=evaluation.EvaluationOptions, returns=JobView, status=202)
    def post(self, request: Call, slug: str) -> Response:
        """A job whose result scores a tagger, an annotator or imported predictions."""
        layer, chosen = layer_and_body(request, slug, Role.ADMIN, evaluation.EvaluationOptions)
        return started(evaluation.new_job(layer=layer, chosen=chosen, by=request.user))


urlpatterns = [path("projects/<str:slug>/evaluations", Evaluations.as_view(), name="evaluations")]
