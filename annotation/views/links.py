"""The page behind a one-time link."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from annotation.domain.identity import access, links
from annotation.models import Link, Role
from annotation.views.forms import Form
from annotation.views.sessions import NameField, PasswordField, let_in

PASSWORD_RULE = "At least 8 characters, and not a common one."


class NewPasswordForm(Form):
    password = PasswordField("New password", new=True, help_text=PASSWORD_RULE)
    again = PasswordField("The same again", new=True)

    def clean(self) -> dict[str, Any]:
        if self.data.get("password") != self.data.get("again"):
            self.add_error("again", "The two passwords differ.")
        return self.cleaned_data


class SignUpForm(NewPasswordForm):
    name = NameField()
    field_order = ["name"]


def follow(request: HttpRequest) -> HttpResponse:
    """Looking uses nothing up, so a chat program's preview does not spoil the link."""
    link = links.find(request.GET.get("key", ""))
    if link is None:
        return render(request, "people/spent_link.html", status=404)
    onward = reverse("project", args=[link.project.slug]) if link.project else "/"
    joining = link.kind == Link.Kind.INVITATION and request.user.is_authenticated
    form = (Form if joining else NewPasswordForm if link.user else SignUpForm)(request)
    if form.is_valid():
        given = form.cleaned_data
        with form.refusals():
            if joining:
                links.join(link=link, user=access.person(request.user))
                return redirect(onward)
            if link.user:
                user = links.reset_password(link=link, password=given["password"])
            else:
                user = links.sign_up(link=link, name=given["name"], password=given["password"])
            return let_in(request, user, onward)
    role = link.role and Role(link.role).label
    context = {"link": link, "form": form, "joining": joining, "role": role}
    return render(request, "people/link.html", context)


urlpatterns = [path(links.PATH, follow, name="link")]
