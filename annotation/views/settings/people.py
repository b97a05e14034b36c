"""The People tab."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.domain.identity import access, links, members, people
from annotation.domain.quality import progress
from annotation.models import Layer, Role, User
from annotation.views.forms import Form, refusals
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.tabs import show


class RoleForm(Form):
    role = forms.TypedChoiceField(
        choices=[(name, name) for name in Role.labels], coerce=members.role_named
    )


class MemberForm(RoleForm):
    name = forms.CharField(
        max_length=150, widget=forms.TextInput({"list": "users", "autocomplete": "off"})
    )
    field_order = ["name"]


class InvitationForm(RoleForm):
    note = forms.CharField(label="Whom it is for", max_length=100, required=False)
    field_order = ["note"]

    def __init__(self, request: PageRequest | None) -> None:
        super().__init__(request, auto_id="invitation_%s")


@page(Role.ADMIN)
def everyone(request: PageRequest, layer: Layer) -> HttpResponse:
    form = MemberForm(request)
    if form.is_valid():
        with form.refusals():
            user = members.add(project=layer.project, **form.cleaned_data, by=request.user)
            messages.success(request, f"Added {user}.")
            return go_to("settings-people", layer)
    return _show(request, form=form)


@page(Role.ADMIN)
def invite(request: PageRequest, layer: Layer) -> HttpResponse:
    form = InvitationForm(request)
    if form.is_valid():
        with form.refusals():
            made = links.invite(project=layer.project, **form.cleaned_data, by=request.user)
            return _show(request, made=made.link, link=made.url(request.build_absolute_uri("/")))
    return _show(request, invitation_form=form)


@page(Role.ADMIN)
@require_POST
def withdraw(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    links.withdraw(invitation=get_object_or_404(layer.project.invitations, id=id), by=request.user)
    return go_to("settings-people", layer)


def _show(request: PageRequest, **context: Any) -> HttpResponse:
    project = request.layer.project
    blank = {"form": MemberForm(None), "invitation_form": InvitationForm(None)}
    # Only the installation's admins may learn who else has an account.
    others = User.objects.filter(is_active=True).exclude(memberships__project=project)
    return show(
        request,
        "settings-people",
        "people",
        **blank | context,
        invitations=links.invitations(project),
        memberships=members.of_project(project),
        present=set(members.with_access(project).values_list("id", flat=True)),
        imported=_without_login(request.layer),
        roles=Role.choices,
        others=others.order_by("username")[:500] if request.user.is_admin else (),
    )


def _without_login(layer: Layer) -> list[str]:
    """The annotators whom files have named, and who cannot carry on with their work yet."""
    names = [each.name for each in counted.people] if (counted := progress.activity(layer)) else []
    found = User.objects.filter(~people.has_way_in(), username__in=names, is_active=True)
    return list(found.order_by("username").values_list("username", flat=True))


@page(Role.ADMIN)
@require_POST
def change(request: PageRequest, layer: Layer, id: int) -> HttpResponse:
    membership = get_object_or_404(members.of_project(layer.project), user_id=id)
    with refusals(request):
        if "remove" in request.POST:
            members.remove(membership=membership, by=request.user)
            messages.success(request, f"Removed {membership.user}. Their work stays.")
        else:
            role = members.role_named(request.POST.get("role", ""))
            members.change_role(membership=membership, role=role, by=request.user)
            messages.success(request, f"{membership.user} is now an {role.label}.")
    if access.role_in(request.user, layer.project_id) != Role.ADMIN:
        return redirect("home")
    return go_to("settings-people", layer)
