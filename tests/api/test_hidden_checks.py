import pytest
from django.core.cache import cache

from annotation.domain.annotating import queue
from annotation.domain.background import jobs
from annotation.domain.quality import checks
from annotation.models import Annotation, Conflict, GoldSpan, Role, Suggestion, TaggerVersion
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member
from tests.quality import OSLO, gold_notes, marked, measured, span

URL = "/api/v1/projects/notes/"


@pytest.fixture
def layer(db):
    return make_layer(annotators=1)


@pytest.fixture
def person(layer):
    return member(layer, "a")


def turn_on(layer, one_in=2):
    judge = api_for(member(layer, f"judge-{one_in}", Role.ADJUDICATOR))
    answer = judge.put(URL + "hidden-checks", {"one_in": one_in})
    layer.refresh_from_db()
    if layer.check_one_in:
        jobs.run_here(checks.restock.new(layer=layer))
    return answer


def work_through(api, after_each=lambda: None):
    """Submit every task with a wrong, commented span, and give what was served."""
    served = []
    while (answer := api.post(URL + "next")).status_code == 200:
        served.append(task := answer.json())
        save = {"revision": 0, "spans": [span(0, 4, "PER", comment="hm")], "submit": True}
        assert api.put(f"/api/v1/annotations/{task['id']}", save).status_code == 200
        after_each()
    return served


def is_check(task):
    return "gold" in task["document"]["text"]


def open_notes(count):
    return [f"Oslo open {n}" for n in range(count)]


def test_they_are_off_until_someone_sets_a_rate(layer, person):
    add(layer, *gold_notes(5), *open_notes(6))
    assert not any(map(is_check, work_through(api_for(person))))
    assert not checks.reserved(layer).exists()


@pytest.mark.parametrize("one_in", [-1, 1, 1001, 10**30])
def test_a_rate_out_of_range_is_refused(layer, one_in):
    assert turn_on(layer, one_in).status_code == 400
    assert layer.check_one_in == 0


@pytest.mark.parametrize(("one_in", "many"), [(2, 1000), (4, 1000), (3, 0)])
def test_the_count_falls_by_one_after_checks_and_tasks_alike(
    layer, person, monkeypatch, one_in, many
):
    monkeypatch.setattr(queue, "MANY", many)
    cache.clear()
    add(layer, *gold_notes(10), *open_notes(8))
    turn_on(layer, one_in)
    counts = [queue.waiting_for(layer, person)]
    served = work_through(api_for(person), lambda: counts.append(queue.waiting_for(layer, person)))
    assert counts == list(range(len(served), -1, -1))
    blocks = [served[at : at + one_in] for at in range(0, len(served) - one_in + 1, one_in)]
    assert [sum(map(is_check, block)) for block in blocks] == [1] * (len(served) // one_in)


def test_a_check_is_answered_just_as_a_task_is(layer, person):
    add(layer, *gold_notes(5, group="finished"), *open_notes(4))
    turn_on(layer)
    api = api_for(person)
    served = work_through(api)

    def alike(views, *own):
        return len({str(view | dict.fromkeys(("id", "document", *own))) for view in views}) == 1

    assert set(map(is_check, served)) == {True, False}
    assert alike(served)
    assert alike(api.get(f"/api/v1/annotations/{task['id']}").json() for task in served)
    listed = api.get(URL + "my-annotations").json()["results"]
    assert len(listed) == len(served) == api.get(URL + "my-pace").json()["submitted"]
    assert alike(listed, "opening", "time")
    names = [f"#{task['id']}" for task in served]
    assert [(task["document"]["id"], task["document"]["group"]) for task in served] == [
        (name, "") for name in names
    ]
    assert {each["document"] for each in listed} == set(names)


def test_a_date_is_shown_only_where_spans_are_dated_and_then_it_is_the_nearest(layer, person):
    times = ["2019-01-01", "2026-05-30", "2023-01-01", None]
    add(layer, *(each | {"time": time} for each, time in zip(gold_notes(4), times, strict=True)))
    add(layer, *({"text": text, "time": "2026-06-01"} for text in open_notes(8)))
    turn_on(layer)
    api = api_for(person)
    assert api.post(URL + "next").json()["document"]["time"] is None
    layer.labels.filter(name="ORG").update(value_kind="date")
    Annotation.objects.filter(hidden_check=True).delete()
    shown = [task["document"]["time"] for task in work_through(api) if is_check(task)]
    assert shown == ["2026-05-30", "2023-01-01", "2019-01-01", None]


def test_they_change_no_gold_conflict_place_or_agreement(layer, person):
    agreed = [marked(f"Oslo gold {n}", x=[span(0, 4)], y=[span(0, 4)]) for n in range(5)]
    add(layer, *agreed)
    finished = layer.tasks.filter(id__in=list(layer.tasks.values_list("id", flat=True)))

    def state():
        gold = GoldSpan.objects.filter(task__in=finished).order_by("id").values()
        return list(finished.order_by("id").values()), list(gold), measured(layer)

    before = state()
    add(layer, *open_notes(4))
    turn_on(layer)
    done = sum(map(is_check, work_through(api_for(person))))
    assert done >= 3
    assert state() == before
    assert not Conflict.objects.exists()
    assert checks.standing(layer).submitted == done


def test_only_trustworthy_gold_that_the_person_has_not_seen_is_used(layer, person):
    add(layer, "Oslo gold, by this person alone")
    annotate(layer, person, OSLO)
    add(
        layer,
        marked("Oslo gold, by one voice", x=[span(0, 4)]),
        marked("Oslo gold, disputed", x=[span(0, 4)], y=[]),
        marked("Oslo gold, seen", x=[span(0, 4)], a=[span(0, 4)]),
        {"text": "Oslo gold, unknown", "spans": [span(0, 4, None, unknown=True)]},
        {"text": "Oslo gold, sound", "spans": [span(0, 4)]},
        *open_notes(8),
    )
    turn_on(layer)
    served = [task["document"]["text"] for task in work_through(api_for(person)) if is_check(task)]
    assert served == ["Oslo gold, sound"]


def test_a_batch_for_other_people_gives_no_checks(layer, person):
    add(layer, *gold_notes(5))
    closed = layer.batches.create(name="Closed")
    closed.people.add(member(layer, "b"))
    layer.tasks.update(batch=closed)
    add(layer, *open_notes(4))
    turn_on(layer)
    assert checks.reserved(layer).exists()
    assert not any(map(is_check, work_through(api_for(person))))


@pytest.mark.parametrize("aided", [True, False])
def test_a_check_has_suggestions_from_the_same_tagger_as_the_tasks_or_none(layer, person, aided):
    add(layer, *gold_notes(6), *open_notes(8))
    layer.batches.update(suggestions=aided)
    turn_on(layer)
    old, new = (TaggerVersion.objects.create(layer=layer, name=n, tagger="crf") for n in "12")
    behind = list(checks.reserved(layer).values_list("id", flat=True)[:4])
    guess = layer.label_set.pack([Span(5, 9, "ORG")])
    for task in layer.tasks.all():
        Suggestion.objects.create(task=task, tagger=old if task.id in behind else new, spans=guess)
    served = work_through(api_for(person))
    assert sum(map(is_check, served)) == (2 if aided else 6)
    expected = [span(5, 9, "ORG", origin="2")] if aided else []
    assert [task["suggestions"] for task in served] == [expected] * len(served)


def test_documents_that_the_tagger_in_use_has_tagged_are_set_aside_first(layer, person):
    add(layer, *gold_notes(40))
    tagger = TaggerVersion.objects.create(layer=layer, name="1", tagger="crf", in_use=True)
    tagged = set(layer.tasks.all()[:3])
    Suggestion.objects.bulk_create(Suggestion(task=t, tagger=tagger, spans="[]") for t in tagged)
    turn_on(layer)
    assert tagged < set(checks.reserved(layer))
    assert checks.reserved(layer).count() == checks.STOCK


def test_turning_them_off_frees_the_documents_that_were_not_used(layer, person):
    add(layer, *gold_notes(8), *open_notes(3))
    turn_on(layer)
    work_through(api_for(person))
    assert checks.reserved(layer).count() == 8
    turn_on(layer, 0)
    used = Annotation.objects.filter(hidden_check=True).values_list("task", flat=True)
    assert used
    assert sorted(checks.reserved(layer).values_list("id", flat=True)) == sorted(used)
