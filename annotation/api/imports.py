from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.description import described
from annotation.api.jobs import JobView, accepted
from annotation.domain import access, imports
from annotation.domain.importing.request import ImportOptions
from annotation.models import Role
from tagging.errors import InputError


class Imports(APIView):
    @described("import_files", body=ImportOptions, files=True, returns=JobView, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Import files. For an admin of the installation, this makes the project if need be."""
        user = access.person(request.user)
        if not user.is_admin:
            access.project(user, slug, Role.ADMIN)
        uploads = [upload for _, sent in request.FILES.lists() for upload in sent]
        if not uploads:
            raise InputError("Send the files as multipart/form-data, each in a field called file.")
        options = body(request, ImportOptions)
        paths = imports.keep_uploads(uploads)
        return accepted(imports.new_job(project=slug, paths=paths, options=options, by=user))


urlpatterns = [path("projects/<str:slug>/imports", Imports.as_view(), name="imports")]
