"""An annotator's history, pace and values."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Annotation, Role, Task
from annotation.views.pages import layer_url
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member

NOTES = "/api/v1/projects/notes"


def test_history_is_ones_own_newest_first_and_without_untouched_tasks(layer):
    add(layer, *({"id": name, "text": f"in {name}"} for name in ("Oslo", "Riga", "Bonn")))
    one, other = member(layer, "a1"), member(layer, "a2")
    annotate(layer, other, Span(0, 2, "PER"))
    annotate(layer, one, Span(3, 7, "LOC"))
    api = api_for(one)
    skipped = api.post(f"{NOTES}/next").json()
    api.post(f"/api/v1/annotations/{skipped['id']}/skip", {"reason": "Cut off"})
    api.post(f"{NOTES}/next")
    listed = api.get(f"{NOTES}/my-annotations").json()["results"]
    assert [(each["document"], each["state"], each["spans"], each["note"]) for each in listed] == [
        ("Riga", "skipped", 0, "Cut off"),
        ("Oslo", "submitted", 1, ""),
    ]


def test_the_history_page_shows_the_text(layer, client):
    add(layer, "note 0")
    client.force_login(user := member(layer, "a1"))
    annotate(layer, user)
    assert "note 0" in client.get(layer_url("annotate-history", layer)).text


def test_pace_counts_from_a_time_and_is_not_thrown_by_one_long_task(layer):
    add(layer, "one", "two", "three")
    user = member(layer, "a1")
    now = timezone.now()
    for seconds, days in [(10, 2), (20, 0), (900, 0)]:
        done = Annotation.objects.filter(id=annotate(layer, user).id)
        done.update(seconds=seconds, submitted_at=now - timedelta(days))
    since = (now - timedelta(1)).isoformat()
    pace = api_for(user).get(f"{NOTES}/my-pace", {"since": since}).json()
    assert pace == {"submitted": 2, "seconds_each": 20}


def test_values_are_offered_from_the_time_and_the_declared_order(layer):
    layer.labels.filter(name="PER").update(name="DATE", value_kind="date")
    api = api_for(member(layer, "a1"))
    quotes = [{"label": "DATE", "text": text} for text in ("18 June", "next Friday", "03/04")]
    asked = {"time": "2026-06-19", "quotes": [*quotes, {"label": "LOC", "text": "Oslo"}]}
    assert api.post(f"{NOTES}/values", asked).json()["values"] == ["2026-06-18", None, None, None]
    layer.project.day_first = True
    layer.project.save()
    assert api.post(f"{NOTES}/values", asked).json()["values"][2] == "2026-04-03"
    assert api.post(f"{NOTES}/values", asked | {"time": "soon"}).status_code == 400


def test_a_save_gets_values_only_when_it_asks_and_keeps_what_the_person_said(layer):
    layer.labels.filter(name="PER").update(name="AMOUNT", value_kind="number")
    add(layer, "12 or 13")
    api = api_for(member(layer, "a1"))
    url = f"/api/v1/annotations/{api.post(f'{NOTES}/next').json()['id']}"
    bare = {"start": 0, "end": 2, "label": "AMOUNT"}
    unknown = {"start": 6, "end": 8, "label": "AMOUNT", "value_unknown": True}
    api.put(url, {"revision": 0, "spans": [bare, unknown]})
    assert api.get(url).json()["spans"] == [bare, unknown]
    api.put(url, {"revision": 1, "spans": [bare, unknown], "offer_values": True})
    assert api.get(url).json()["spans"] == [bare | {"value": 12}, unknown]


def test_a_stale_skip_does_not_undo_a_submission(layer):
    add(layer, "in Oslo")
    user = member(layer, "a1")
    annotation = annotate(layer, user, Span(3, 7, "LOC"))
    answer = api_for(user).post(f"/api/v1/annotations/{annotation.id}/skip", {"revision": 0})
    assert (answer.status_code, answer.json()["state"]) == (409, "submitted")


def test_a_mark_around_a_suggestion_leaves_it_open_where_spans_may_nest(db):
    layer = make_layer(overlap=True)
    riga = {"start": 8, "end": 12, "label": "LOC"}
    add(layer, {"text": "Bank of Riga", "spans": [riga]}, use="suggestions")
    user = member(layer, "a1")
    annotate(layer, user, Span(0, 12, "ORG"), submit=False)
    [suggestion] = api_for(user).post(f"{NOTES}/next").json()["suggestions"]
    assert suggestion.items() > riga.items()


def test_only_a_real_change_after_adjudication_flags_the_task(layer):
    add(layer, "Ada met Bo")
    user = member(layer, "a1")
    annotation = annotate(layer, user, Span(0, 3, "PER"))
    annotate(layer, member(layer, "a2"))
    judge = member(layer, "judge", Role.ADJUDICATOR)
    decision = f"/api/v1/conflicts/{layer.conflicts.get().id}/decision"
    assert api_for(judge).put(decision, {"spans": []}).status_code == 200
    api, url = api_for(user), f"/api/v1/annotations/{annotation.id}"
    api.put(url, {"revision": 1, "spans": [{"start": 0, "end": 3, "label": "PER"}]})
    assert not Task.objects.get().flagged
    api.put(url, {"revision": 2, "spans": [{"start": 8, "end": 10, "label": "PER"}]})
    assert Task.objects.get().flagged


@pytest.mark.parametrize(("day", "status"), [("2026-06-18", 200), ("9999-12-31", 400)])
def test_a_time_may_have_any_offset_but_not_leave_the_calendar(layer, day, status):
    api = api_for(member(layer, "late"))
    asked = {"since": f"{day}T23:00:00-23:00"}
    assert api.get("/api/v1/projects/notes/my-pace", asked).status_code == status
