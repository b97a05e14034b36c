from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from annotation.domain.background import jobs
from annotation.domain.quality import progress
from annotation.models import Annotation, Role
from tagging.spans import Span
from tests.building import add, annotate, api_for, member, run_jobs

URL = "/p/notes/entities/overview/"


@pytest.fixture(autouse=True)
def from_noon(monkeypatch):
    """The clock runs on from noon, since a pace is counted in days that end at midnight."""
    now = datetime.now(UTC)
    shift = now.replace(hour=12) - now

    class Clock(datetime):
        @staticmethod
        def now(tz):
            return datetime.now(tz) + shift

    monkeypatch.setattr(timezone, "datetime", Clock)


def begin_work(layer):
    """One document agreed, one disputed, one half done and four untouched."""
    add(layer, *({"text": f"Ann {n}", "split": "train"} for n in range(7)))
    ann, bob = member(layer, "ann"), member(layer, "bob")
    for user, labels in ((ann, ["PER", "PER", "PER"]), (bob, ["PER", "LOC"])):
        for label in labels:
            annotate(layer, user, Span(0, 3, label))


def test_the_counts_the_pace_and_the_time_left_follow_the_work(layer):
    begin_work(layer)
    earlier = timezone.now() - timedelta(days=1)
    Annotation.objects.filter(annotator__username="ann").update(submitted_at=earlier)
    counts = {"documents": 7, "open": 5, "disputed": 1, "review": 0, "done": 1, "conflicts": 1}
    api = api_for(member(layer, "boss", Role.ADMIN))
    assert api.get("/api/v1/projects/notes/progress").json() == counts
    found = api.get("/api/v1/projects/notes/activity").json()
    activity = found["activity"]
    assert [day["annotations"] for day in activity["days"]] == [3, 2]
    assert [(each["name"], each["annotations"]) for each in activity["people"]] == [
        ("ann", 3),
        ("bob", 2),
    ]
    assert (activity["labels"], activity["splits"]) == ({"PER": 1}, {"train": 1})
    assert found["time_left"] == {
        "annotations": {"left": 9, "a_day": 2.5, "days": 4},
        "decisions": {"left": 1, "a_day": 0, "days": None},
    }


def test_a_large_layer_waits_for_a_worker_to_count(layer, client, monkeypatch):
    begin_work(layer)
    monkeypatch.setattr(jobs, "FEW", 2)
    client.force_login(member(layer, "boss", Role.ADMIN))
    assert "A worker is counting" in client.get(URL).text
    run_jobs(routines=True)
    assert progress.activity(layer).annotations == 5
    page = client.get(URL)
    assert "9 annotations at 5 a day" in page.text
    assert page.context["agreement"]["report"]["span_f1"] == 0.5


def test_a_new_project_is_shown_its_first_steps(layer, client):
    client.force_login(member(layer, "boss", Role.ADMIN))

    def steps():
        return [step["title"] for step in client.get(URL).context["steps"] if not step["done"]]

    assert steps()[0] == "Import documents"
    add(layer, "Ann")
    ann = member(layer, "ann")
    assert steps() == ["Write guidelines", "Annotate a document"]
    annotate(layer, ann)
    assert steps() == []
