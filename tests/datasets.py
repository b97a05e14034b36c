"""Files in and out of a project, for the tests of importing, exporting and releasing."""

import json
import tempfile
from pathlib import Path

from annotation.domain.background import jobs
from annotation.domain.exporting import exports, splits
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.setup import layers, projects
from tests.building import import_files

POLICY = {
    "id": "note-1",
    "text": "Policy ZX-47 was renewed on 18 June.",
    "spans": [
        {"start": 7, "end": 12, "label": "POLICY_ID"},
        {"start": 28, "end": 35, "label": "DATE"},
    ],
}
POLICY_BIO = (
    "Policy\tO\nZX-47\tB-POLICY_ID\nwas\tO\nrenewed\tO\non\tO\n18\tB-DATE\nJune\tI-DATE\n.\tO\n\n"
)


def note(text, *spans, **more):
    """A native record whose gold is these (start, end, label)."""
    gold = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return {"text": text, "spans": gold, **more}


def jsonl(*documents):
    return "".join(json.dumps(each) + "\n" for each in documents)


def take(content, name="data.jsonl", project="new", **options):
    """The report of importing a file that holds this text or these bytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return import_files(project, path, **options)


def layer_of(project="new", name=None):
    return layers.find(projects.find(project), name)


def finished(job):
    jobs.run_here(job)
    assert job.state == "done", job.error
    return job


def export(layer, format="conll", **options):
    """The text of an export, and its report."""
    job = finished(exports.new_job(layer=layer, options=ExportOptions(format, **options)))
    return exports.file_of(job).read_bytes().decode(), job.result


def native(layer, **options):
    return [json.loads(line) for line in export(layer, "jsonl", **options)[0].split("\n")[:-1]]


def tagged(layer, **options):
    """A CoNLL export as token/TAG, with a bar where a sentence ends."""
    lines = export(layer, **options)[0].strip().split("\n")
    return " ".join(line.replace("\t", "/") or "|" for line in lines)


def split(project, **options):
    return finished(splits.new_job(project=project, options=splits.SplitOptions(**options))).result
