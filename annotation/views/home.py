"""Home: my projects, each with my next step."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain import access
from annotation.models import Project, Role
from annotation.views.navigation import screens_for
from annotation.views.pages import layer_url


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = access.person(request.user)
    cards = []
    for project in Project.objects.visible_to(user).prefetch_related("layers").order_by("name"):
        screens = screens_for(access.role_in(user, project.id) or Role.ANNOTATOR)
        for layer in project.layers.all():
            links = [
                (
                    each.title,
                    layer_url(each.url_name, layer),
                    each.count and each.count(layer, user),
                )
                for each in screens
            ]
            cards.append({"project": project, "layer": layer, "links": links})
    return render(request, "home.html", {"cards": cards})


urlpatterns = [path("", home, name="home")]
