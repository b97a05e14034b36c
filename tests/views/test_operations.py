import errno
import json
import logging
import os
import subprocess
import sys
import time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test import Client
from django.utils import timezone

from annotation.domain.annotating import queue
from annotation.domain.background import jobs
from annotation.domain.exporting import exports, releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.identity import people
from annotation.domain.operating import checkup
from annotation.domain.setup import projects
from annotation.models import Action, Job, Role
from annotation.site import logs, presence
from tests.building import add, api_for, make_layer, member, run_jobs
from tests.datasets import POLICY, finished

pytestmark = pytest.mark.django_db


def signed_in(user):
    client = Client(raise_request_exception=False)
    client.force_login(user)
    return client


@pytest.fixture
def lead(layer):
    add(layer, POLICY, "Ada met Bo")
    return member(layer, "lead", Role.ADMIN)


def an_export(layer, by):
    return jobs.start(exports.new_job(layer=layer, options=ExportOptions("jsonl"), by=by))


def failing(error):
    def fail(*args, **options):
        raise error

    return fail


def test_a_job_is_cancelled_and_retried_from_the_page(layer, lead):
    job, client = an_export(layer, lead), signed_in(lead)
    assert "Cancel" in client.get("/jobs/").text
    assert client.post(f"/jobs/{job.id}/retry").status_code == 409
    client.post(f"/jobs/{job.id}/progress")
    assert "Retry" in client.get("/jobs/?state=cancelled").text
    client.post(f"/jobs/{job.id}/retry")
    run_jobs()
    assert "Done" in client.get(f"/jobs/{job.id}/").text


def test_someone_who_is_no_longer_an_admin_cannot_run_their_job_again(layer, lead):
    jobs.cancel(job := an_export(layer, lead))
    lead.memberships.update(role=Role.ADJUDICATOR)
    assert "Retry" not in signed_in(lead).get(f"/jobs/{job.id}/").text
    assert signed_in(lead).post(f"/jobs/{job.id}/retry").status_code == 403
    assert api_for(lead).post(f"/api/v1/jobs/{job.id}/retry").status_code == 403


def test_a_job_that_is_done_says_how_many_records_it_rejected(lead):
    notes = SimpleUploadedFile("notes.jsonl", b'{"text": "Ada left"}\n{"text": \n')
    job = api_for(lead).post("/api/v1/projects/notes/imports", {"file": notes}, format="multipart")
    run_jobs()
    page = signed_in(lead).get(f"/jobs/{job.json()['id']}/").text
    assert 'Records rejected</dt><dd class="bad">1<' in page


def test_a_commands_job_cannot_be_retried(layer, lead):
    jobs.cancel(job := an_export(layer, None))
    assert api_for(lead).post(f"/api/v1/jobs/{job.id}/retry").status_code == 409


def test_admins_see_the_jobs_and_actions_of_their_own_projects_only(layer, lead):
    an_export(make_layer("other"), None)
    for path in ("jobs", "audit"):
        listed = api_for(lead).get(f"/api/v1/{path}").json()["results"]
        assert {each["project"] for each in listed} == {"notes"}
        assert signed_in(lead).get(f"/{path}/?project=other").status_code == 404
        judge = api_for(member(layer, "judge", Role.ADJUDICATOR))
        assert judge.get(f"/api/v1/{path}").json()["results"] == []


def test_the_audit_lists_downloads(layer, lead):
    job, client = an_export(layer, lead), api_for(lead)
    run_jobs()
    client.get(f"/api/v1/jobs/{job.id}/download")
    client.get(f"/api/v1/imports/{layer.project.documents.first().source_id}/report")
    listed = client.get("/api/v1/audit?show=downloads&user=lead").json()["results"]
    verbs = ["report:downloaded", "export:downloaded", "layer:exported"]
    assert [each["verb"] for each in listed] == verbs
    assert "Export downloaded" in signed_in(lead).get("/audit/?show=downloads").text


def test_the_audit_names_who_really_did_it(lead):
    root = people.add_user(name="root", admin=True)
    people.new_token(user=lead)  # as the operator's command does
    api_for(root).post("/api/v1/account/tokens", {"name": "script"})
    api_for(root).post("/api/v1/projects/new/imports", {"text": "Ada met Bo."})
    run_jobs()
    tokens = Action.objects.filter(verb="token:made").values_list("data__user", "by")
    assert {("lead", None), ("root", root.id)} <= set(tokens) and ("lead", lead.id) not in tokens
    assert Action.objects.get(verb="project:created", project__slug="new").by == root


def test_the_pages_erase_and_delete_only_once_the_name_is_typed(layer, lead):
    task = layer.tasks.get(document__external_id="note-1")
    root = signed_in(people.add_user(name="root", admin=True))
    for path, name in (
        (f"documents/{task.id}/erase/", "note-1"),
        ("settings/project/delete/", "notes"),
    ):
        path = f"/p/notes/entities/{path}"
        assert "cannot be undone" in root.get(path).text
        assert root.post(path, {"confirm": "yes"}).status_code == 400
        assert "waiting for a worker" in root.post(path, {"confirm": name}, follow=True).text
    assert Job.objects.filter(state="queued").count() == 2


def test_a_banner_says_what_waits_for_a_worker(layer, lead, settings):
    an_export(layer, lead)
    admin, annotator = signed_in(lead), signed_in(member(layer, "ann"))
    path = "/p/notes/entities/annotate/"
    presence.show(["default"])
    assert "Waiting:" not in admin.get(path).text
    os.utime(settings.HOME / "workers/default", (0, time.time() - 60))
    assert "No worker is running" in admin.get(path).text
    assert "Waiting: Export (1), proposals" in admin.get(path).text
    assert "Waiting: proposals" in annotator.get(path).text
    ready = Client().get("/readyz")
    assert (ready.status_code, ready.json()["workers"]) == (200, False)

    settings.REDIS_URL = f"unix://{settings.HOME}/absent"
    presence.show(["default"])
    assert "cannot reach Redis" in admin.get(path).text


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [
        (OperationalError("connection refused"), 503, "unavailable"),
        (OSError(errno.ENOSPC, "No space"), 507, "disk_full"),
        (KeyError("a fault"), 500, "server_error"),
    ],
)
def test_an_outage_is_told_from_a_fault(lead, monkeypatch, error, status, code):
    client = signed_in(lead)
    monkeypatch.setattr(projects, "named", failing(error))
    answer = client.post("/api/v1/projects/notes/next")
    assert (answer.status_code, answer.json()["code"]) == (status, code)
    assert client.get("/p/notes/entities/overview/").status_code == status


def test_logs_are_json_and_hold_no_text(lead, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "annotation")
    caplog.handler.setFormatter(logs.Formatter())
    text = "Zyxwvutsky"
    monkeypatch.setattr(queue, "next_annotation", failing(ValueError(text)))
    signed_in(lead).post(f"/api/v1/projects/notes/next?q={text}")
    library = logging.getLogger("gunicorn.error")
    library.error("Error handling request %s", f"/search?q={text}")
    library.error(f"Invalid request from ip=127.0.0.1: {text}")
    library.error("Worker (pid:%s) was sent %s!", 7, "SIGKILL")
    library.error("Task %(name)s took %(runtime).1f s", {"name": text, "runtime": 1})
    failure, request, *others = map(json.loads, caplog.text.splitlines())
    assert text not in caplog.text
    assert failure["errors"][0]["type"] == "builtins.ValueError"
    assert failure["errors"][0]["at"][-1].endswith(" fail")
    assert (request["route"], request["status"]) == ("/api/v1/projects/<str:slug>/next", 500)
    assert [each["message"] for each in others] == [
        "Error handling request …",
        "Invalid request from ip=127.0.0.1",
        "Worker (pid:7) was sent SIGKILL!",
        "Task … took … s",
    ]


def test_a_librarys_warning_is_logged_by_its_place(installation):
    warn = "import django, warnings; django.setup(); warnings.warn('Cannot align Zyxwvutsky')"
    done = subprocess.run([sys.executable, "-c", warn], env=installation.env, capture_output=True)
    assert json.loads(done.stderr)["message"] == "<string>:1: UserWarning"


def test_the_doctor_names_what_is_wrong(layer, lead):
    def problems():
        return [each.words for each in checkup.findings() if each.level == "problem"]

    finished(releases.new_job(layer=layer, name="v1", options=ExportOptions("jsonl")))
    assert problems() == []
    (releases.folder_of(layer.releases.get()) / releases.MANIFEST).unlink()
    an_export(layer, lead)
    workers, files = problems()
    assert "goldspan serve" in workers and "release v1" in files


def test_the_doctor_names_the_files_of_another_database(layer, lead, settings):
    def strays():
        return [each.words for each in checkup.findings() if "erasing" in each.words]

    finished(releases.new_job(layer=layer, name="v1", options=ExportOptions("jsonl")))
    (releases.root() / ".draft").mkdir()
    assert strays() == []
    (settings.HOME / "taggers/7").mkdir(parents=True)
    assert strays()[0].startswith("It holds taggers/7, which")


def test_the_doctor_names_a_default_tagger_that_there_is_not(settings):
    settings.TAGGER = "cfr"
    (found,) = (each for each in checkup.findings() if each.subject == "tagger")
    assert found.level == "problem" and "GOLDSPAN_TAGGER" in found.words


def test_the_doctor_counts_failed_jobs_but_not_commands_that_were_refused(layer, lead):
    def failures():
        return [each.words for each in checkup.findings() if each.subject == "jobs"]

    exported = Job.objects.filter(id=an_export(layer, None).id)
    exported.update(state=Job.State.FAILED, finished=timezone.now())
    assert failures() == []
    exported.update(by=lead)
    assert failures() == ["1 failed this week. The Jobs page says why."]
