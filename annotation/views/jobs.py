"""A job's progress, as a fragment that follows the job and reloads the page when it ends."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.domain import access, jobs


@login_required
def progress(request: HttpRequest, id: int) -> HttpResponse:
    job = access.job(request.user, id)
    if request.method == "POST":
        jobs.cancel(job)
    if not job.active:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return render(request, "jobs/progress.html", {"job": job})


urlpatterns = [path("jobs/<int:id>/progress", progress, name="job-progress")]
