from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.domain.annotating import annotations, queue
from annotation.domain.setup import layers
from annotation.models import Annotation, Task, prepared
from tagging.spans import Span
from tests.building import add, annotate, make_layer, member

OSLO = Span(3, 7, "LOC")


@pytest.fixture
def single(db):
    layer = make_layer(annotators=1)
    add(layer, "in Oslo")
    return layer


def lapse():
    Annotation.objects.filter(state="draft").update(leased_until=timezone.now() - timedelta(1))
    queue.expire_leases()


@pytest.mark.parametrize("wanted", [1, 2])
def test_no_task_goes_to_more_people_than_it_wants(transactional_db, wanted):
    layer = make_layer(annotators=wanted)
    add(layer, *(f"note {number}" for number in range(12)))

    def work(user):
        own = layers.find(layer.project, None)
        while annotation := queue.next_annotation(layer=own, user=user):
            annotations.save(annotation=annotation, revision=0, spans=[], submit=True)
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, [member(layer, f"a{number}") for number in range(6)]))
    assert Annotation.objects.count() == 12 * wanted
    assert set(Task.objects.values_list("state", "submitted", "places")) == {("done", wanted, 0)}


def test_loading_ahead_leases_one_more_and_only_once(layer):
    add(layer, "one", "two", "three")
    user = member(layer, "a")
    first = queue.next_annotation(layer=layer, user=user)
    ahead = [queue.next_annotation(layer=layer, user=user, after=first.id) for _ in range(2)]
    assert [each.task.document.text for each in ahead] == ["two", "two"]


def test_a_skipped_task_goes_to_someone_else(single):
    a, b = member(single, "a"), member(single, "b")
    annotations.skip(annotation=queue.next_annotation(layer=single, user=a), reason="not mine")
    assert queue.next_annotation(layer=single, user=a) is None
    assert queue.next_annotation(layer=single, user=b) is not None


def test_a_lapsed_lease_frees_the_task_and_late_work_is_kept_as_an_extra(single):
    a, b = member(single, "a"), member(single, "b")
    annotate(single, a, OSLO, submit=False)
    assert queue.next_annotation(layer=single, user=b) is None
    lapse()
    annotate(single, b)
    draft = queue.next_annotation(layer=single, user=a)
    assert annotations.view(draft).spans == [OSLO]
    annotate(single, a, OSLO)
    assert list(Task.objects.values_list("submitted", "state")) == [(2, "disputed")]


def test_a_lapsed_draft_takes_its_place_again_if_it_is_free(single):
    a, b = member(single, "a"), member(single, "b")
    first = queue.next_annotation(layer=single, user=a)
    lapse()
    assert queue.next_annotation(layer=single, user=a) == first
    assert queue.next_annotation(layer=single, user=b) is None


def test_an_untouched_draft_is_not_given_back_once_another_has_the_task(single):
    a, b = member(single, "a"), member(single, "b")
    queue.next_annotation(layer=single, user=a)
    lapse()
    queue.next_annotation(layer=single, user=b)
    assert queue.next_annotation(layer=single, user=a) is None


def test_someone_far_ahead_of_their_partner_gets_every_task_once(layer, monkeypatch):
    monkeypatch.setattr(queue, "HEAD", 3)
    monkeypatch.setattr(queue, "_head", prepared.select(queue._head.__wrapped__))  # under it
    add(layer, *(f"note {number}" for number in range(9)))
    a, b, c = (member(layer, name) for name in "abc")
    texts = [annotate(layer, a).task.document.text for _ in range(4)]
    Task.objects.filter(document__text="note 4").update(places=0)  # two others hold it for a while
    texts += [annotate(layer, a).task.document.text for _ in range(2)]
    Task.objects.filter(document__text="note 4").update(places=2)
    texts += [annotate(layer, a).task.document.text for _ in range(3)]
    assert [text[-1] for text in texts] == list("012356784")
    assert queue.next_annotation(layer=layer, user=a) is None
    assert [annotate(layer, user).task.document.text for user in (b, c)] == ["note 0", "note 1"]


def test_the_count_of_a_long_queue_stops_short(layer, monkeypatch):
    monkeypatch.setattr(queue, "MANY", 1)
    monkeypatch.setattr(queue, "MOST_COUNTED", 2)
    add(layer, "one", "two", "three")
    assert queue.waiting_for(layer, member(layer, "a")) == 2


@pytest.mark.parametrize("many", [1, 100])
def test_the_count_of_waiting_tasks_is_what_can_be_had(layer, monkeypatch, many):
    monkeypatch.setattr(queue, "MANY", many)
    add(layer, "one", "two", "three", "four")
    a = member(layer, "a")
    annotate(layer, a)
    annotate(layer, a, submit=False)
    assert queue.waiting_for(layer, a) == 3
