"""The calls that the contract names, from import to download."""

import io
import json

import pytest

from annotation.domain.identity import people
from annotation.models import GoldSpan, Role
from tagging.spans import Span
from tests.building import add, api_for, member, records_of, run_jobs
from tests.disputes import Judge, add_alike

POLICY = "Policy ZX-47 was renewed on 18 June."
ADA, BO = {"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 10, "label": "PER"}
NEXT, CONFLICTS = "/api/v1/projects/notes/next", "/api/v1/projects/notes/conflicts"


def save(client, task, spans, **more):
    body = {"revision": task["revision"], "spans": spans} | more
    return client.put(f"/api/v1/annotations/{task['id']}", body)


def finished(client, response):
    assert response.status_code == 202, response.json()
    run_jobs()
    job = client.get(response["Location"]).json()
    assert (job["state"], job["progress"]) == ("done", 1), job["error"]
    return job


@pytest.fixture
def a(layer):
    add(layer, {"id": "n1", "text": "Ada met Bo"})
    return api_for(member(layer, "a"))


@pytest.fixture
def conflict(layer, a):
    b = api_for(member(layer, "b"))
    save(a, a.post(NEXT).json(), [ADA, BO], submit=True)
    save(b, b.post(NEXT).json(), [ADA], submit=True)
    judge = api_for(member(layer, "judge", Role.ADJUDICATOR))
    [found] = judge.get(CONFLICTS).json()["results"]
    return judge, found


def test_offsets_come_out_as_they_went_in(db):
    admin = api_for(people.add_user(name="root", admin=True))
    spans = [
        {"start": 7, "end": 12, "label": "POLICY_ID"},
        {"start": 28, "end": 35, "label": "DATE"},
    ]
    file = io.BytesIO(json.dumps({"text": POLICY, "spans": spans}).encode() + b'\n{"text": "cut')
    file.name = "notes.jsonl"
    sent = admin.post("/api/v1/projects/claims/imports", {"file": file}, format="multipart")
    report = finished(admin, sent)["result"]
    assert (report["documents"], report["spans"]) == (1, 2)
    assert [(each["file"], each["line"]) for each in report["rejected"]] == [("notes.jsonl", 2)]

    job = finished(admin, admin.post("/api/v1/projects/claims/exports", {"format": "conll"}))
    lines = admin.get(f"/api/v1/jobs/{job['id']}/download").getvalue().decode().split("\n")
    assert [line for line in lines if line and not line.endswith("\tO")] == [
        "ZX-47\tB-POLICY_ID",
        "18\tB-DATE",
        "June\tI-DATE",
    ]


def test_next_gives_the_same_task_until_it_is_submitted(a):
    task = a.post(NEXT).json()
    assert (task["document"]["id"], task["tokens"]) == ("n1", [[0, 3], [4, 7], [8, 10]])
    assert a.post(NEXT).json()["id"] == task["id"]
    save(a, task, [ADA], submit=True)
    assert a.post(NEXT).status_code == 204


def test_a_stale_save_gets_the_current_state_and_a_repeated_one_is_harmless(a):
    task = a.post(NEXT).json()
    assert save(a, task, [ADA]).json()["revision"] == 1
    assert save(a, task, [ADA]).json()["revision"] == 1
    stale = save(a, task, [BO])
    assert (stale.status_code, stale.json()["spans"], stale.json()["revision"]) == (409, [ADA], 1)


@pytest.mark.parametrize(
    ("spans", "reason"),
    [
        ([ADA | {"text": "Bo"}], "quotes “Bo”"),
        ([ADA | {"label": "DRUG"}], "“Ada” (0–3, DRUG) has a label that this layer lacks"),
        ([ADA | {"end": 11}], "past the text"),
        ([ADA | {"end": 0}], "empty or reversed"),
        ([ADA, ADA | {"end": 7}], "does not allow overlaps"),
        ([ADA | {"start": "0"}], "Expected `int`, got `str` - at `spans[0].start`"),
        ([ADA | {"comment": "\0"}], "NUL"),
    ],
)
def test_a_bad_span_is_refused_by_name(a, spans, reason):
    refused = save(a, a.post(NEXT).json(), spans)
    assert refused.status_code == 400
    assert reason in refused.json()["detail"]


def test_nobody_reaches_the_work_of_another(layer, a):
    task = a.post(NEXT).json()
    save(a, task, [ADA], submit=True)
    b = api_for(member(layer, "b"))
    assert b.post(NEXT).json()["spans"] == []
    assert b.get(f"/api/v1/annotations/{task['id']}").status_code == 404
    assert save(b, task, []).status_code == 404
    assert b.get(CONFLICTS).status_code == 403


def test_only_the_disputed_span_is_a_conflict_and_taking_it_twice_gives_one(conflict):
    judge, found = conflict
    assert (found["document"], found["start"], found["end"]) == ("n1", 8, 10)
    assert [each["annotators"] for each in found["candidates"]] == [["a"], ["b"]]
    for _ in range(2):
        decided = judge.put(f"/api/v1/conflicts/{found['id']}/decision", {"spans": [BO]})
        assert decided.status_code == 200
    gold = GoldSpan.objects.order_by("start").values_list("phrase", "basis")
    assert list(gold) == [("Ada", "agreed"), ("Bo", "decided")]
    assert judge.get(CONFLICTS).json()["results"] == []


def test_one_adjudicator_does_not_overwrite_another(layer, conflict):
    judge, found = conflict
    url = f"/api/v1/conflicts/{found['id']}/decision"
    judge.put(url, {"spans": []})
    second = api_for(member(layer, "second", Role.ADJUDICATOR)).put(url, {"spans": [BO]})
    assert (second.status_code, second.json()["code"]) == (409, "clash")
    assert not GoldSpan.objects.filter(phrase="Bo").exists()


def test_unknown_beside_the_spans_never_passes_for_no_entity(layer):
    add_alike(layer, 2)
    judge = Judge(layer)
    first, second = judge.conflicts()
    judge.decide(first, unknown=True)
    judge.decide(second, BO, unknown=True)
    assert [record.spans[1:] for record in records_of(layer)] == [
        [Span(8, 10, None, unknown=True)],
        [Span(8, 10, "PER", unknown=True)],
    ]
