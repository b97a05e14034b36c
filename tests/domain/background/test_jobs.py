from datetime import timedelta

import httpx
from django.utils import timezone

from annotation.domain.background import jobs, routines, steering, sweep
from annotation.domain.exporting import exports, splits
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.text import tokenizing
from annotation.models import Action, Job, Segmentation
from tests.building import add, annotate, member, run_jobs
from tests.installation import wait_for


def an_export(layer):
    return jobs.start(exports.new_job(layer=layer, options=ExportOptions()))


def test_a_message_that_arrives_twice_runs_the_job_once(layer):
    job = an_export(layer)
    jobs.run(job.id)
    jobs.run(job.id)
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("done", 1)


def test_a_cancelled_job_does_not_run_and_the_audit_says_who_cancelled_it(layer):
    job, lead = an_export(layer), member(layer, "lead")
    for _ in range(2):
        steering.cancel(job=job, by=lead)
    assert Action.objects.get(verb="job:cancelled", by=lead).data == {"job": job.id}
    jobs.run(job.id)
    assert exports.file_of(job) is None
    assert Job.objects.get(id=job.id).state == "cancelled"


def test_the_job_of_a_dead_worker_is_queued_again_up_to_a_limit(layer, caplog):
    silent = {"state": "running", "heartbeat": timezone.now() - timedelta(minutes=5)}
    first, last = an_export(layer), an_export(layer)
    Job.objects.filter(id=first.id).update(**silent, attempts=1)
    Job.objects.filter(id=last.id).update(**silent, attempts=jobs.MOST_ATTEMPTS)
    jobs.recover_lost()
    assert [Job.objects.get(id=job.id).state for job in (first, last)] == ["queued", "failed"]
    assert [sorted(line.args[0]) for line in caplog.records] == [[first.id, last.id]]


def test_a_worker_takes_up_the_job_of_a_dead_web_process_but_not_of_a_command(layer, monkeypatch):
    monkeypatch.setattr(jobs, "_execute", lambda job, watcher: None)
    for begin in (jobs.carry_out, jobs.run_here):
        begin(exports.new_job(layer=layer, options=ExportOptions()))
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))
    jobs.recover_lost()
    assert [job.state for job in Job.objects.order_by("id")] == ["queued", "failed"]


def test_a_job_that_was_cancelled_meanwhile_cannot_conclude(layer):
    add(layer, *(f"note {n}" for n in range(10)))
    job = splits.new_job(project=layer.project, options=splits.SplitOptions())
    jobs.run_here(job, lambda _: jobs.cancel(Job.objects.get(id=job.id)))
    assert (job.state, splits.counts(layer.project)[""]) == ("cancelled", 10)


def test_a_routine_runs_after_the_changes_that_it_follows_and_no_others(layer):
    add(layer, "in Oslo")
    run_jobs(routines=True)
    assert Segmentation.objects.count() == 1
    ran = Job.objects.filter(kind=tokenizing.tokenize.name).values_list("finished", flat=True)
    first = ran.get()
    annotate(layer, member(layer, "a"))
    run_jobs(routines=True)
    assert ran.get() == first
    add(layer, "in Riga")
    run_jobs(routines=True)
    assert Segmentation.objects.count() == 2


def test_a_long_routine_gives_way_to_a_job_that_a_person_waits_for(layer):
    routine = tokenizing.tokenize.new(layer=layer)
    routine.routine, routine.state, routine.attempts = True, "running", 1
    routine.started = timezone.now() - routines.LONG_RUN
    routine.save()
    row = Job.objects.filter(id=routine.id).values_list("state", "attempts")
    an_export(layer)  # which is nobody's
    sweep.sweep()
    assert row.get() == ("running", 1)
    theirs = jobs.start(
        exports.new_job(layer=layer, options=ExportOptions(), by=member(layer, "a"))
    )
    sweep.sweep()
    assert row.get() == ("queued", 0)
    assert (routines.stands_back(routine.id), routines.stands_back(theirs.id)) == (True, False)
    jobs.run(theirs.id)
    assert not routines.stands_back(routine.id)


def test_a_real_worker_runs_a_job_that_the_api_starts(installation):
    installation.run("user", "add", "root", "--admin")
    token = installation.json("user", "token", "root")["token"]
    url = installation.serve()
    headers = {"Authorization": f"Token {token}"}
    with httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60) as api:
        job = api.post("/projects/new/imports", files={"file": ("a.conll", b"Oslo B-LOC\n")}).json()
        report = wait_for(lambda: api.get(f"/jobs/{job['id']}").json()["result"])
    assert (report["documents"], report["spans"]) == (1, 1)
