"""Batches and people."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation.domain.adjudicating import gold
from annotation.domain.annotating import annotations, batches, queue
from annotation.domain.annotating.batches import BatchFields
from annotation.domain.background import jobs
from annotation.domain.identity import people
from annotation.domain.setup import layers
from annotation.models import Role, Task
from tagging.spans import Span
from tests.building import (
    PASSWORD,
    add,
    annotate,
    api_for,
    make_layer,
    member,
    records_of,
    run_jobs,
)

LAYER = "/api/v1/projects/notes/layers/entities"
MEMBERS = "/api/v1/projects/notes/members"


@pytest.fixture
def layer(db):
    return make_layer(annotators=1)


@pytest.fixture
def admin(layer):
    return api_for(member(layer, "root", Role.ADMIN))


def main(layer):
    return f"/api/v1/batches/{layer.batches.get(name='Main').id}"


def served(layer, user):
    texts = []
    while queue.waiting_for(layer, user):
        texts.append(annotate(layer, user).task.document.text)
    assert queue.next_annotation(layer=layer, user=user) is None
    return texts


def test_a_pilot_puts_everyone_on_one_sample_and_then_doubles_a_share(layer, admin):
    add(layer, *(f"note {number}" for number in range(205)))
    team = [member(layer, name) for name in "abc"]
    assert admin.post(f"{LAYER}/pilots", {"people": list("abc"), "size": 5}).status_code == 201
    firsts = [{annotate(layer, user).task_id for _ in range(5)} for user in team]
    assert firsts[0] == firsts[1] == firsts[2]
    assert Task.objects.filter(state="done", submitted=3).count() == 5
    # That is 15% of all 205, less those that chance took for the pilot.
    assert 29 - 5 <= Task.objects.filter(batch__name="Main", places=2).count() <= 33
    assert queue.waiting_for(layer, team[0]) == 200


def test_a_change_reaches_waiting_tasks_and_reopens_nothing(layer, admin, monkeypatch):
    add(layer, "finished", "leased", "untouched")
    user = member(layer, "a")
    annotate(layer, user)
    queue.next_annotation(layer=layer, user=user)
    monkeypatch.setattr(jobs, "FEW", 2)
    answer = admin.patch(main(layer), {"annotators": 2, "review_share": 1}).json()
    assert answer["job"]["state"] == "queued"
    run_jobs()
    assert list(Task.objects.order_by("id").values_list("state", "places", "review")) == [
        ("done", 0, False),
        ("open", 1, True),
        ("open", 2, True),
    ]
    annotate(layer, user)
    admin.patch(main(layer), {"annotators": 1})
    run_jobs()
    assert Task.objects.get(document__text="leased").state == "review"


def test_priority_people_and_pause_decide_who_gets_what(layer, admin):
    add(layer, "plain", "urgent", "held")
    a, b = member(layer, "a"), member(layer, "b")
    for text, fields in [("urgent", {"priority": 5, "people": ["a"]}), ("held", {"paused": True})]:
        admin.post(f"{LAYER}/batches", {"batch": {"name": text, **fields}})
        chosen = Task.objects.filter(document__text=text)
        assert batches.move(chosen=chosen, batch=layer.batches.get(name=text)) == 1
    assert queue.waiting_for(layer, b) == 1
    assert served(layer, a) == ["urgent", "plain"]
    assert admin.delete(f"/api/v1/batches/{layer.batches.get(name='held').id}").status_code == 202
    assert served(layer, b) == ["held"]
    assert admin.delete(main(layer)).status_code == 400


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"people": ["nobody"]}, "not in this project"),
        ({"people": ["root"], "doubled_share": 0.1}, "has only 1"),
        ({"doubled_share": 15}, "<= 1"),
        ({"order": "longest"}, "is no order"),
        ({"name": ""}, "cannot name"),
    ],
)
def test_a_batch_that_cannot_work_is_refused(layer, admin, fields, reason):
    before = admin.get(main(layer)).json()
    assert reason in admin.patch(main(layer), fields).json()["detail"]
    assert admin.get(main(layer)).json() == before


@pytest.mark.parametrize("order", ["import", "random"])
def test_a_claims_notes_come_together_in_time_order(layer, admin, order):
    def note(text, time):
        return {"text": text, "group": "claim", "time": time}

    fillers = [f"other {number}" for number in range(8)]
    add(layer, note("third", "2026-06-20"), *fillers, note("second", "2026-06-19T01:00+00:00"))
    run_jobs(routines=True)
    admin.patch(main(layer), {"order": order})
    add(layer, note("first", "2026-06-19T02:00+05:00"))
    run_jobs(routines=True)
    texts = served(layer, member(layer, "a"))
    assert "first second third" in " ".join(texts)
    assert (texts == ["first", "second", "third", *fillers]) == (order == "import")


def test_skips_are_listed_and_tasks_that_nobody_can_take_are_freed(layer, admin):
    admin.patch(main(layer), {"annotators": 2})
    add(layer, {"id": "hard", "text": "one"}, {"id": "harder", "text": "two"})
    a, b = member(layer, "a"), member(layer, "b")
    annotate(layer, a)
    for user in (a, b):
        assert admin.get(main(layer)).json()["stuck"] == 0
        while work := queue.next_annotation(layer=layer, user=user):
            annotations.skip(annotation=work, reason="not English")
    skips = admin.get(f"{LAYER}/skips").json()["results"]
    assert [(s["document"], s["annotator"]) for s in skips] == [
        ("harder", "b"),
        ("hard", "b"),
        ("harder", "a"),
    ]
    assert skips[0]["reason"] == "not English"
    assert admin.get(main(layer)).json()["stuck"] == 2
    assert admin.post(f"{main(layer)}/make-do").json() == {"tasks": 1}
    assert admin.post(f"{LAYER}/skips", {}).json() == {"tasks": 2}
    assert served(layer, a) == served(layer, b) == ["two"]
    assert admin.get(main(layer)).json()["tasks"]["done"] == 2


def test_whoever_is_removed_leaves_their_work_and_frees_their_leases(layer, admin):
    add(layer, "in Oslo", "in Riga")
    a, b = member(layer, "a"), member(layer, "b")
    annotate(layer, a, Span(3, 7, "LOC"))
    annotate(layer, a, Span(3, 7, "LOC"), submit=False)
    assert admin.delete(f"{MEMBERS}/{a.id}").status_code == 204
    assert api_for(a).post("/api/v1/projects/notes/next").status_code == 404
    assert served(layer, b) == ["in Riga"]
    (work,) = records_of(layer)[0].annotations
    assert (work.annotator, work.spans) == ("a", [Span(3, 7, "LOC")])


def test_removing_a_batchs_only_person_does_not_open_it_to_everybody(layer, admin):
    add(layer, "private")
    a, b = member(layer, "a"), member(layer, "b")
    admin.patch(main(layer), {"people": ["a"]})
    admin.delete(f"{MEMBERS}/{a.id}")
    assert served(layer, b) == []
    assert admin.get(main(layer)).json()["stuck"] == 1


def test_the_last_admin_who_can_sign_in_stays(layer, admin):
    root = people.find("root")
    people.set_role(project=layer.project, user=people.add_user(name="ghost"), role=Role.ADMIN)
    assert "last admin" in admin.delete(f"{MEMBERS}/{root.id}").json()["detail"]
    assert admin.put(f"{MEMBERS}/{root.id}", {"role": "annotator"}).status_code == 400
    people.add_user(name="heir", password=PASSWORD)
    admin.post(MEMBERS, {"name": "heir", "role": "admin"})
    assert admin.put(f"{MEMBERS}/{root.id}", {"role": "annotator"}).json()["role"] == "annotator"


def test_adding_someone_never_replaces_a_password(layer, admin):
    people.add_user(name="known", password=PASSWORD)
    assert admin.post(MEMBERS, {"name": "known", "password": "another one"}).status_code == 400
    assert admin.post(MEMBERS, {"name": "typo"}).status_code == 400
    assert admin.post(MEMBERS, {"name": "known"}).status_code == 201
    assert people.find("known").check_password(PASSWORD)
    assert [each["name"] for each in admin.get(MEMBERS).json()] == ["root", "known"]


def test_places_stay_right_when_a_batch_changes_while_people_work(transactional_db):
    layer = make_layer(annotators=1)
    add(layer, *(f"note {number}" for number in range(30)))

    def work(user):
        own = layers.find(layer.project, None)
        for turn in range(6):
            if user is None:
                batches.change(batch=own.batches.get(), fields=BatchFields(annotators=3 - turn % 2))
            else:
                annotate(own, user, submit=turn < 5)
        connection.close()

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, [None, *(member(layer, name) for name in "abcd")]))
    counters = Task.objects.order_by("id").values_list("state", "wanted", "places", "submitted")
    left = list(counters)
    gold.refresh(layer, list(Task.objects.values_list("id", flat=True)))
    assert left == list(counters.all())
    assert {wanted for state, wanted, _, _ in left if state == "open"} == {2}
    assert sum(submitted for *_, submitted in left) == 20
