"""Projects and their people."""

from typing import Annotated

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api.bodies import body
from annotation.api.calls import Call
from annotation.api.description import described
from annotation.api.paging import Page, page_of
from annotation.domain.identity import access, members
from annotation.domain.setup import projects, starting
from annotation.domain.setup.projects import ProjectFields
from annotation.domain.setup.starting import LayerPlan
from annotation.models import Membership, Project, Role


class NewProject(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    description: Annotated[str, msgspec.Meta(max_length=2000)] = ""
    layer: LayerPlan = msgspec.field(default_factory=LayerPlan)


class ProjectSettings(msgspec.Struct):
    slug: str
    name: str
    description: str
    day_first: bool | None
    layers: list[str]

    @classmethod
    def of(cls, project: Project) -> "ProjectSettings":
        names = [layer.name for layer in project.layers.all()]
        return cls(project.slug, project.name, project.description, project.day_first, names)


class MemberRole(msgspec.Struct, forbid_unknown_fields=True):
    role: str


class NewMember(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    role: str = "annotator"


class ProjectMember(msgspec.Struct):
    id: int
    name: str
    role: str

    @classmethod
    def of(cls, membership: Membership) -> "ProjectMember":
        return cls(membership.user_id, membership.user.username, Role(membership.role).label)


class Projects(APIView):
    @described("list_projects", returns=Page[ProjectSettings])
    def get(self, request: Call) -> Response:
        """Your projects."""
        rows = Project.objects.visible_to(request.user)
        rows = rows.prefetch_related("layers").order_by("slug")
        return Response(page_of(request, rows, ProjectSettings.of))

    @described("create_project", body=NewProject, returns=ProjectSettings, status=201)
    def post(self, request: Call) -> Response:
        """Make a project with its first layer."""
        by, new = access.require_admin(request.user), body(request, NewProject)
        layer = starting.start_project(
            name=new.name, description=new.description, plan=new.layer, by=by
        )
        return Response(ProjectSettings.of(layer.project), 201)


class OneProject(APIView):
    @described("get_project", returns=ProjectSettings)
    def get(self, request: Call, slug: str) -> Response:
        """A project, with the names of its layers."""
        return Response(ProjectSettings.of(access.project(request.user, slug, Role.ANNOTATOR)))

    @described("change_project", body=ProjectFields, returns=ProjectSettings)
    def patch(self, request: Call, slug: str) -> Response:
        """Change a project. Its slug stays."""
        project = access.project(request.user, slug, Role.ADMIN)
        projects.change(project=project, fields=body(request, ProjectFields), by=request.user)
        return Response(ProjectSettings.of(project))


class Members(APIView):
    @described("list_members", returns=list[ProjectMember])
    def get(self, request: Call, slug: str) -> Response:
        """The project's people."""
        project = access.project(request.user, slug, Role.ADMIN)
        return Response([ProjectMember.of(each) for each in members.of_project(project)])

    @described("add_member", body=NewMember, returns=ProjectMember, status=201)
    def post(self, request: Call, slug: str) -> Response:
        """Add someone who has an account. For someone new, make an invitation."""
        project = access.project(request.user, slug, Role.ADMIN)
        new = body(request, NewMember)
        role = members.role_named(new.role)
        user = members.add(project=project, name=new.name, role=role, by=request.user)
        return Response(ProjectMember(user.id, user.username, role.label), 201)


class OneMember(APIView):
    @described("change_role", body=MemberRole, returns=ProjectMember)
    def put(self, request: Call, slug: str, id: int) -> Response:
        """Make someone an annotator, an adjudicator or an admin."""
        membership = _membership(request, slug, id)
        role = members.role_named(body(request, MemberRole).role)
        members.change_role(membership=membership, role=role, by=request.user)
        return Response(ProjectMember.of(membership))

    @described("remove_member", status=204)
    def delete(self, request: Call, slug: str, id: int) -> Response:
        """Take someone out of the project. Their work stays, and their leases are freed."""
        members.remove(membership=_membership(request, slug, id), by=request.user)
        return Response(status=204)


def _membership(request: Call, slug: str, user_id: int) -> Membership:
    project = access.project(request.user, slug, Role.ADMIN)
    return get_object_or_404(members.of_project(project), user_id=user_id)


urlpatterns = [
    path("projects", Projects.as_view(), name="projects"),
    path("projects/<str:slug>", OneProject.as_view(), name="project"),
    path("projects/<str:slug>/members", Members.as_view(), name="members"),
    path("projects/<str:slug>/members/<int:id>", OneMember.as_view(), name="member"),
]
