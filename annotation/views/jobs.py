"""The Jobs page, one job, and a job's progress as a fragment that reloads its page at the end."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.domain.background import steering
from annotation.domain.identity import access
from annotation.domain.operating import audit, erasing
from annotation.fields import query
from annotation.models import Job, Role
from annotation.views.navigation import MenuItem
from annotation.views.pages import UserRequest, is_fragment, paged


@login_required
def every_job(request: UserRequest) -> HttpResponse:
    asked = query(request, audit.JobFilter)
    page = paged(request, audit.jobs_for(request.user, asked))
    context = {
        "page": page,
        "rows": [(job, steering.is_offered(job)) for job in page],
        "any_active": any(job.active for job in page),
        "asked": asked,
        "projects": audit.projects_of(request.user),
        "states": Job.State.values,
    }
    return render(request, f"jobs/{'rows' if is_fragment(request) else 'list'}.html", context)


@login_required
def one_job(request: UserRequest, id: int) -> HttpResponse:
    job = access.job(request.user, id)
    erases = job.kind in (erasing.erase_document.name, erasing.delete_project.name)
    is_admin = access.role_in(request.user, job.project_id or 0) == Role.ADMIN
    context = {"job": job, "erases": erases, "can_retry": is_admin and steering.is_offered(job)}
    return render(request, "jobs/job.html", context)


@login_required
@require_POST
def retry(request: UserRequest, id: int) -> HttpResponse:
    steering.retry(job=access.job(request.user, id, Role.ADMIN), by=request.user)
    return redirect("job", id)


@login_required
def progress(request: UserRequest, id: int) -> HttpResponse:
    job = access.job(request.user, id)
    if request.method == "POST":
        steering.cancel(job=job, by=request.user)
    if not job.active:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return render(request, "jobs/progress.html", {"job": job})


urlpatterns = [
    path("jobs/", every_job, name="jobs"),
    path("jobs/<int:id>/", one_job, name="job"),
    path("jobs/<int:id>/retry", retry, name="job-retry"),
    path("jobs/<int:id>/progress", progress, name="job-progress"),
]
MENU = [MenuItem("Jobs", "jobs", order=30, admins_only=True)]
