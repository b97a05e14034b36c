"""The People tab."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.domain import access, members
from annotation.models import Layer, Role, User
from annotation.views.pages import PageRequest, go_to, page
from annotation.views.settings.tabs import Form, refusals, show


class MemberForm(Form):
    name = forms.CharField(
        max_length=150, widget=forms.TextInput({"list": "users", "autocomplete": "off"})
    )
    role = forms.ChoiceField(choices=[(name, name) for name in Role.labels])
    password = forms.CharField(
        label="First password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Only for someone who is new to this installation.",
    )


@page(Role.ADMIN)
def everyone(request: PageRequest, layer: Layer) -> HttpResponse:
    project, form = layer.project, MemberForm(request)
    if form.is_valid():
        with form.refusals():
            given: dict[str, Any] = form.cleaned_data | {
                "role": members.role_named(form.cleaned_data["role"])
            }
            user = members.add(project=project, **given, by=request.user)
            messages.success(request, f"Added {user}.")
            return go_to("settings-people", layer)
    # Only the installation's admins may learn who else has an account.
    others = User.objects.filter(is_active=True).exclude(memberships__project=project)
    return show(
        request,
        "settings-people",
        "people",
        form=form,
        memberships=members.of_project(project),
        present=set(members.with_access(project).values_list("id", flat=True)),
        roles=Role.choices,
        others=others.order_by("username")[:500] if request.user.is_admin else (),
    )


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
