"""Invitations to a project."""

from datetime import datetime

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.users import OneTimeLink
from annotation.domain.identity import access, links, members
from annotation.models import Link, Role


class NewInvitation(msgspec.Struct, forbid_unknown_fields=True):
    role: str = "annotator"
    note: str = ""  # whom it is meant for


class InvitationView(msgspec.Struct):
    id: int
    role: str
    note: str
    expires: datetime

    @classmethod
    def of(cls, link: Link) -> "InvitationView":
        assert link.role is not None
        return cls(link.id, Role(link.role).label, link.note, link.expires)


class Invitations(APIView):
    @described("list_invitations", returns=list[InvitationView])
    def get(self, request: Call, slug: str) -> Response:
        """Those that are neither used nor expired."""
        project = access.project(request.user, slug, Role.ADMIN)
        return Response([InvitationView.of(link) for link in links.invitations(project)])

    @described("invite", body=NewInvitation, returns=OneTimeLink, status=201)
    def post(self, request: Call, slug: str) -> Response:
        """A link with which one person joins the project, making an account if they need one."""
        project = access.project(request.user, slug, Role.ADMIN)
        new = body(request, NewInvitation)
        role = members.role_named(new.role)
        made = links.invite(project=project, role=role, note=new.note, by=request.user)
        return Response(OneTimeLink.of(made, request), 201)


class OneInvitation(APIView):
    @described("withdraw_invitation", status=204)
    def delete(self, request: Call, slug: str, id: int) -> Response:
        """Stop a link from working."""
        project = access.project(request.user, slug, Role.ADMIN)
        links.withdraw(invitation=get_object_or_404(project.invitations, id=id), by=request.user)
        return Response(status=204)


urlpatterns = [
    path("projects/<str:slug>/invitations", Invitations.as_view(), name="invitations"),
    path("projects/<str:slug>/invitations/<int:id>", OneInvitation.as_view(), name="invitation"),
]
