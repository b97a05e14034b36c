"""Setting a scene through the domain's own functions."""

import json
import tempfile
from pathlib import Path

from rest_framework.test import APIClient

from annotation.domain import records
from annotation.domain.annotating import annotations, queue
from annotation.domain.background import jobs, sweep
from annotation.domain.identity import people
from annotation.domain.importing import imports
from annotation.domain.importing.request import ImportOptions
from annotation.domain.setup import labels, layers, projects
from annotation.models import Job, Role

PASSWORD = "a long enough password"


def make_layer(
    project="notes", name="entities", names=("PER", "LOC", "ORG"), annotators=2, **fields
):
    """`fields` are the layer's own, such as kind="tokens" or overlap=True."""
    layer = layers.create(
        project=projects.find_or_create(project), name=name, annotators=annotators
    )
    for field, value in ({"blind_share": 0} | fields).items():
        setattr(layer, field, value)
    layer.save()
    labels.add_labels(layer=layer, names=names)
    return layer


def member(layer, name, role=Role.ANNOTATOR):
    user = people.add_user(name=name, password=PASSWORD)
    people.set_role(project=layer.project, user=user, role=role)
    return user


def api_for(user):
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Token {people.new_token(user=user)}")
    return client


def import_files(project, *paths, **options):
    """The report of an import that ran to its end."""
    job = imports.new_job(project=project, paths=paths, options=ImportOptions(**options))
    jobs.run_here(job)
    assert job.state == "done", job.error
    return job.result


def add(layer, *documents, **options):
    """Import native records, given as dicts or as bare texts, and give the report."""
    lines = [json.dumps({"text": each} if isinstance(each, str) else each) for each in documents]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "documents.jsonl")
        path.write_text("\n".join(lines))
        report = import_files(layer.project.slug, path, layer=layer.name, **options)
    layer.refresh_from_db()
    layer.forget_labels()
    return report


def annotate(layer, user, *spans, submit=True):
    """Take the next task and save these spans on it."""
    annotation = queue.next_annotation(layer=layer, user=user)
    annotations.save(
        annotation=annotation, revision=annotation.revision, spans=spans, submit=submit
    )
    return annotation


def records_of(layer, parts=records.Part.ALL):
    return [record for _, record in records.stream(layer, parts=parts)]


def run_jobs(*, routines=False):
    """Do what a worker would, until nothing is queued."""
    if routines:
        Job.objects.filter(routine=True).update(started=None)  # they need no rest
        sweep.sweep()
    while job := Job.objects.filter(state="queued").order_by("id").first():
        jobs.run(job.id)
