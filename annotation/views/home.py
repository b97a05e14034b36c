"""Home: my projects, each with my next step. And starting a project."""

from dataclasses import dataclass

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.domain.annotating import batches
from annotation.domain.identity import access
from annotation.domain.setup import starting
from annotation.models import Layer, Project, Role, Task, User
from annotation.views.navigation import screens_for
from annotation.views.pages import PageRequest, UserRequest, go_to, is_fragment, layer_url, page
from annotation.views.settings.layers import PlanForm

AT_ONCE = 6  # layers that come with their counts; each of the others asks when it is in view


@dataclass(frozen=True)
class NextStep:
    title: str
    url: str
    count: int = 0
    due: bool = True  # there is something to do there


class ProjectPlanForm(PlanForm):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))


def next_step(layer: Layer, user: User, role: Role) -> NextStep:
    """The one thing that this person should do in the layer now."""
    screens = {screen.url_name: screen for screen in screens_for(role)}
    if "import" in screens and not layer.tasks.exists():
        return NextStep("Import documents", layer_url("import", layer))
    if "settings" in screens and not layer.label_set.active:
        return NextStep("Add labels", layer_url("settings", layer))
    for name in ("adjudicate", "annotate"):  # a conflict holds up work that is nearly finished
        screen = screens.get(name)
        if screen and screen.count and (count := screen.count(layer, user)):
            return NextStep(screen.title, layer_url(name, layer), count)
    unfinished = [state for state in Task.State if state != Task.State.DONE]
    if "export" in screens and not layer.tasks.filter(state__in=unfinished).exists():
        return NextStep("Export", layer_url("export", layer))
    return NextStep("Open", layer_url(next(iter(screens)), layer), due=False)


@login_required
def home(request: UserRequest) -> HttpResponse:
    user = request.user
    projects = Project.objects.visible_to(user).prefetch_related("layers").order_by("name")
    held = dict(user.memberships.values_list("project", "role"))
    roles = {each.id: Role.ADMIN if user.is_admin else Role(held[each.id]) for each in projects}
    shown = [layer for project in projects for layer in project.layers.all()]
    rows = {layer: _row(layer, user, roles[layer.project_id]) for layer in shown[:AT_ONCE]}
    cards = [
        (project, roles[project.id].label, [(e, rows.get(e)) for e in project.layers.all()])
        for project in projects
    ]
    return render(request, "home.html", {"cards": cards})


@login_required
def new_project(request: UserRequest) -> HttpResponse:
    user, form = access.require_admin(request.user), ProjectPlanForm(request)
    if form.is_valid():
        with form.refusals():
            layer = starting.start_project(
                name=form.cleaned_data["name"], plan=form.plan(), by=user
            )
            return redirect(next_step(layer, user, Role.ADMIN).url)
    return render(request, "new_project.html", {"form": form})


@login_required
def project_home(request: UserRequest, slug: str) -> HttpResponse:
    layer = access.project(request.user, slug, Role.ANNOTATOR).layers.first()
    if layer is None:
        raise Http404
    return go_to("layer", layer)


@page(Role.ANNOTATOR)
def layer_home(request: PageRequest, layer: Layer) -> HttpResponse:
    if is_fragment(request):
        row = _row(layer, request.user, request.role)
        return render(request, "layer_row.html", {"layer": layer, "row": row})
    if request.role == Role.ADJUDICATOR:  # Annotate comes first, and would hand them a task
        return go_to("adjudicate", layer)
    return go_to(screens_for(request.role)[0].url_name, layer)


def _row(layer: Layer, user: User, role: Role) -> dict[str, object]:
    """Annotators get no count: whether it rose would give away a hidden check, or a partner."""
    step = next_step(layer, user, role)
    if role == Role.ANNOTATOR:
        return {"step": step}
    counts = batches.counts(layer).values()
    return {
        "step": step,
        "done": sum(each[Task.State.DONE] for each in counts),
        "total": sum(sum(each.values()) for each in counts),
    }


urlpatterns = [
    path("", home, name="home"),
    path("new/", new_project, name="new-project"),
    path("p/<str:slug>/", project_home, name="project"),
]
layer_urlpatterns = [path("", layer_home, name="layer")]
