"""Scenes for the tests of quality."""

from urllib.parse import urlencode

from annotation.domain.background import jobs
from annotation.domain.quality import agreement
from tagging.spans import Span


def span(start, end, label="LOC", **more):
    return {"start": start, "end": end, "label": label, **more}


def marked(text, **spans):
    """A native record with each named annotator's spans."""
    work = [{"annotator": name, "spans": each} for name, each in spans.items()]
    return {"text": text, "annotations": work}


def gold_notes(count, **more):
    return [{"text": f"Oslo gold {n}", "spans": [span(0, 4)], **more} for n in range(count)]


def one_odd_oslo():
    """Nine places where Oslo is a LOC, and then one where it is a PER."""
    usual = [{"text": f"in Oslo on day {n}", "spans": [span(3, 7)]} for n in range(9)]
    return [*usual, {"id": "odd", "text": "in Oslo on Monday", "spans": [span(3, 7, "PER")]}]


def measured(layer):
    job = jobs.run_here(agreement.measure.new(layer=layer))
    assert job.state == "done", job.error
    return job.result


def every_example(api, call, **query):
    found, url = [], f"/api/v1/projects/notes/{call}?{urlencode(query)}"
    while url:
        answer = api.get(url)
        assert answer.status_code == 200, answer.content
        found += answer.json()["results"]
        url = answer.json()["next"]
    return found


OSLO = Span(0, 4, "LOC")
