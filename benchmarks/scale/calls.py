"""Sending a request that is written as one line: `METHOD PATH [JSON]`, with $names to fill in."""

import json
from collections.abc import Mapping
from string import Template
from typing import Any

from django.test import Client
from django.test.client import MULTIPART_CONTENT

from annotation.domain.adjudicating import trail
from annotation.domain.annotating import queue
from annotation.domain.background import jobs
from annotation.domain.browsing import bulk_changes
from annotation.domain.exporting import exports
from annotation.domain.identity import people
from annotation.domain.importing import imports, uploads
from annotation.domain.quality import suspicions
from annotation.domain.setup import layers, projects
from annotation.domain.taggers import evaluation
from annotation.models import Job
from benchmarks.scale import shapes

PROJECT = "scale"


class Visitor:
    """An admin who has also done the most annotating, so that every count is at its largest."""

    def __init__(self) -> None:
        self.user = people.find(shapes.annotator(0))
        self.layer = layers.of_project(projects.find(PROJECT))[0]
        self.names: dict[str, object] = {
            "api": f"/api/v1/projects/{PROJECT}",
            "layer": f"/api/v1/projects/{PROJECT}/layers/{self.layer.name}",
            "page": f"/p/{PROJECT}/{self.layer.name}",
        }
        self._client = Client(headers={"Host": "localhost"})
        self._client.force_login(self.user)

    def send(self, line: str) -> Any:
        """A page gets the JSON as its form."""
        method, path, *body = Template(line).substitute(self.names).split(" ", 2)
        data: Mapping[str, Any] = json.loads(*body or ["{}"])
        if method == "GET":
            answer = self._client.get(path)
        else:
            kind = "application/json" if path.startswith("/api/") else MULTIPART_CONTENT
            answer = getattr(self._client, method.lower())(path, data, kind)
        content = answer.getvalue()
        assert answer.status_code < 400, f"{line}: {answer} {content[:300]!r}"
        return answer

    def find_rows(self) -> None:
        """Name one row of each kind, by the word that stands before its id in an address."""
        layer, user, project = self.layer, self.user, self.layer.project
        conflict = layer.conflicts.latest("open", "task_id")
        suspicion = suspicions.waiting(layer).first()
        work = queue.next_annotation(layer=layer, user=user)
        assert work is not None

        def job(kind: jobs.Kind) -> int:
            return project.jobs.filter(kind=kind.name, state=Job.State.DONE).earliest("id").id

        rows = {
            "annotations": work.id,
            "batches workflow": layers.main_batch(layer).id,
            "changes": job(bulk_changes.look),
            "conflicts": conflict.id,
            "documents tasks": conflict.task_id,
            "evaluations": job(evaluation.evaluate),
            "export jobs": job(exports.export_layer),
            "history steps": trail.step_ids(layer).filter(undone=False)[0],
            "import imports": job(imports.import_files),
            "labels": layer.label_set.by_name[shapes.label(0)].id,
            "members people users": people.find(shapes.annotator(1)).id,
            "releases": layer.releases.earliest("id").id,
            "suspicions": suspicion and suspicion.id,
            "taggers versions": layer.taggers.get(in_use=True).name,
            "uploads": uploads.keep([uploads.pasted("A new note.")], by=user),
            # These stand in no address by themselves.
            "deep": conflict.task.document_id * 9 // 10,
            "document": conflict.task.document.external_id,
            "newest_import": Job.objects.filter(kind=imports.import_files.name).latest("id").id,
            "newest_label": layer.labels.latest("id").id,
            "other_batch": layer.batches.latest("id").id,
            "other_label": layer.label_set.by_name[shapes.label(1)].id,
            "phrase": conflict.phrase,
            "rare": shapes.RARE,
            "submitted": conflict.task.annotations.earliest("id").id,
        }
        self.names |= {word: row for words, row in rows.items() for word in words.split()}


def run_queued() -> None:
    """Do what a worker would."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("id").first():
        jobs.run(job.id)
        job = Job.objects.filter(id=job.id).first()
        assert job is None or job.state == Job.State.DONE, f"{job.kind}: {job.error}"
