"""The queue of conflicts: dealing, deciding and undoing."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import Conflict, Decision
from tests.building import add, make_layer
from tests.disputes import ADA, BO, Judge, add_alike, gold_of, marked, span


@pytest.fixture
def judge(layer):
    return Judge(layer)


def ids(hand):
    return [card["id"] for card in hand["cards"]]


def test_two_adjudicators_are_never_dealt_the_same_conflict(layer, judge):
    add_alike(layer, 5)
    other = Judge(layer, "other")
    mine, theirs = ids(judge.deal(size=3)), other.deal(size=3)
    third = Judge(layer, "third").deal()
    assert (len(mine), len(ids(theirs)), ids(third), third["matching"]) == (3, 2, [], 5)
    assert set(mine).isdisjoint(ids(theirs))
    assert set(mine).isdisjoint(ids(other.deal(keep=mine)))
    assert len(judge.conflicts()) == 5


def test_adjudicators_who_work_at_once_settle_each_conflict_once(transactional_db):
    layer = make_layer()
    add(layer, *(marked(id=f"n{n}", a=[ADA, BO], b=[]) for n in range(12)))

    def work(judge):
        while cards := judge.deal(size=3)["cards"]:
            for card in cards:
                judge.decide(card, signature=card["signature"])
        connection.close()

    judges = [Judge(layer, name) for name in "xyz"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, judges))
    assert (Decision.objects.count(), judges[0].conflicts()) == (24, [])


def test_conflicts_that_are_given_back_or_lapse_go_to_others(layer, judge):
    add_alike(layer, 2)
    other = Judge(layer, "other")
    judge.deal()
    judge.deal(size=0)
    assert len(ids(other.deal())) == 2
    Conflict.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    assert len(ids(judge.deal())) == 2


def test_no_card_of_another_layer_can_be_kept(layer, judge):
    add_alike(make_layer("secret"), 1)
    assert ids(judge.deal(keep=[Conflict.objects.get().id])) == []
    assert Conflict.objects.get().leased_by is None


def test_one_left_for_later_comes_last(layer, judge):
    add_alike(layer, 3)
    first, *rest = ids(judge.deal())
    judge.call("post", f"conflicts/{first}/later", status=204)
    assert ids(judge.deal()) == [*rest, first]


def test_the_queue_is_filtered(layer, judge):
    oslo = [span(3, 7, "LOC")], [span(3, 7, "ORG")]
    add(layer, marked(a=[BO], b=[]), marked("in Oslo", a=oslo[0], c=oslo[1]))
    for wish in ({"kind": "label"}, {"label": "ORG"}, {"annotator": "c"}, {"phrase": "osl"}):
        assert [each["phrase"] for each in judge.conflicts(**wish)] == ["Oslo"]
        assert [card["kind"] for card in judge.deal(**wish)["cards"]] == ["label"]
    judge.call("get", "projects/notes/conflicts", {"label": "NONE"}, status=400)


def test_a_card_holds_context_comments_flags_and_what_was_decided_before(layer, judge):
    far = marked("go " * 200 + "Ada met Bo", a=[span(600, 603), span(608, 610, comment="a name?")])
    far["annotations"].append({"annotator": "b", "spans": [span(600, 603)], "note": "hard"})
    add(layer, marked(a=[BO], b=[]), far)
    judge.decide(judge.conflicts()[0], BO)
    [card] = judge.deal()["cards"]
    context = card["context"]
    assert context["text"] == far["text"][context["offset"] :]
    assert 400 < context["offset"] < 500
    assert context["gold"] == [span(600, 603)]
    assert card["flags"] == [["b", "hard"]]
    assert [each["comments"] for each in card["choices"] if each["spans"]] == [[["a", "a name?"]]]
    assert card["precedents"] == [{"spans": [span(608, 610)], "times": 1}]


def test_a_decision_on_readings_that_have_changed_is_refused(layer, judge):
    add(layer, marked(id="n", a=[BO], b=[]))
    [seen] = judge.conflicts()
    add(layer, marked(id="n", c=[span(8, 10, "LOC")]))
    judge.decide(seen, BO, signature=seen["signature"], status=409)
    [now] = judge.conflicts()
    assert now["id"] == seen["id"]
    judge.decide(now, BO, signature=now["signature"])


def test_a_repeated_decision_is_the_same_step(layer, judge):
    add_alike(layer, 1)
    [conflict] = judge.conflicts()
    answers = [judge.decide(conflict, BO, BO, signature=conflict["signature"]) for _ in range(2)]
    assert answers[0] == answers[1]
    assert Decision.objects.count() == 1
    judge.decide(conflict, signature=conflict["signature"], status=409)  # from a stale tab


@pytest.mark.parametrize("answer", [span(0, 10, "ORG"), span(0, 9, "ORG")])
def test_an_answer_that_reaches_into_the_next_conflict_can_be_given_there_again(
    layer, judge, answer
):
    add(layer, marked(a=[ADA, BO], b=[]))
    for conflict in judge.conflicts():
        judge.decide(conflict, answer)
    assert [(label, basis) for _, label, basis in gold_of(layer)[0]] == [("ORG", "decided")]
    assert judge.conflicts() == []


def test_another_answer_to_a_covered_conflict_changes_nothing(layer, judge):
    add(layer, marked(a=[ADA, BO], b=[]))
    first, second = judge.conflicts()
    judge.decide(first, span(0, 10, "ORG"))
    judge.decide(second, BO, status=409)
    assert gold_of(layer) == [[("Ada met Bo", "ORG", "decided")]]


def test_alike_conflicts_are_settled_and_undone_together(layer, judge):
    add(
        layer,
        marked(a=[BO], b=[]),
        marked("Bo left", a=[span(0, 2)], b=[]),
        marked(id="x", a=[ADA], b=[]),
    )
    first, second, unlike = judge.conflicts()
    alike = judge.call("get", f"conflicts/{first['id']}/alike")["results"]
    assert [(each["id"], each["after"]) for each in alike] == [(second["id"], " left")]
    made = judge.decide(first, BO, alike=[second["id"], unlike["id"]])
    assert made["left_out"] == 1
    assert gold_of(layer) == [[("Bo", "PER", "decided")]] * 2 + [[]]
    assert judge.undo(made) == {"undone": 2, "kept": 0}
    assert [each["id"] for each in judge.conflicts()] == [first["id"], second["id"], unlike["id"]]


def test_an_answer_is_not_copied_onto_other_words(layer, judge):
    add(layer, marked(a=[BO], b=[]), marked("Ada saw Bo", a=[BO], b=[]))
    first, second = judge.conflicts()
    assert judge.decide(first, span(4, 10), alike=[second["id"]])["left_out"] == 1
    assert gold_of(layer) == [[("met Bo", "PER", "decided")], []]


def test_a_decision_under_a_later_one_is_undone_after_it(layer, judge):
    add(layer, marked(a=[ADA], b=[ADA]))
    task = layer.tasks.get()
    removal = judge.edit(task, removed=[ADA])
    wider = judge.edit(task, added=[span(0, 7)])
    elsewhere = judge.edit(task, added=[BO])
    judge.undo(removal, status=409)
    judge.undo(wider)
    judge.undo(removal)
    assert gold_of(layer) == [[("Ada", "PER", "agreed"), ("Bo", "PER", "decided")]]
    assert [judge.undo(elsewhere)["undone"] for _ in range(2)] == [1, 0]


def test_a_late_annotation_reopens_only_what_it_touches(layer, judge):
    add(layer, marked(id="n", a=[ADA, BO], b=[]))
    first, second = judge.conflicts()
    judge.decide(first, ADA)
    judge.decide(second)
    add(layer, marked(id="n", c=[span(0, 7), BO]))
    [card] = judge.deal()["cards"]
    assert (card["id"], card["start"], card["end"]) == (first["id"], 0, 7)
    assert gold_of(layer) == [[("Ada", "PER", "decided")]]


def test_a_token_layer_takes_one_tag_a_token(db):
    layer = make_layer(names=("NOUN", "VERB"), kind="tokens")
    add(layer, marked("Dogs bark", a=[span(5, 9, "VERB")], b=[span(5, 9, "NOUN")]))
    judge = Judge(layer)
    [conflict] = judge.conflicts()
    judge.decide(conflict, span(0, 9, "VERB"), status=400)
    judge.decide(conflict, span(5, 9, None, unknown=True))
    assert [each["phrase"] for each in judge.call("get", "projects/notes/unknowns")["results"]] == [
        "bark"
    ]


def test_an_answer_may_not_touch_its_like_where_a_layer_merges_neighbours(db):
    layer = make_layer(merge_adjacent=True)
    add(layer, marked(a=[ADA], b=[span(4, 7)]))
    judge = Judge(layer)
    first, second = judge.conflicts()
    judge.decide(first, ADA)
    assert "as one span" in judge.decide(second, span(4, 7), status=400)["detail"]
    judge.decide(second, span(0, 7))
    assert gold_of(layer) == [[("Ada met", "PER", "decided")]]


def test_in_a_nested_layer_an_agreed_span_survives_the_conflict_around_it(db):
    layer = make_layer(overlap=True)
    add(layer, marked(a=[ADA, span(0, 7, "ORG")], b=[ADA]))
    judge = Judge(layer)
    [card] = judge.deal()["cards"]
    assert card["context"]["gold"] == [ADA]
    judge.decide(card)
    assert gold_of(layer) == [[("Ada", "PER", "agreed")]]
