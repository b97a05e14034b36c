import pytest

from annotation.domain.adjudicating import decisions
from annotation.domain.quality import suspicions
from annotation.domain.quality.suspicions import Found
from annotation.models import Role
from tagging.spans import Span
from tests.building import add, api_for, member, records_of, run_jobs
from tests.quality import one_odd_oslo, span

URL = "/api/v1/projects/notes/suspicions"
WRONG, RIGHT = Span(3, 7, "PER"), Span(3, 7, "LOC")


@pytest.fixture
def judge(layer):
    add(layer, *one_odd_oslo(), {"id": "bare", "text": "in Oslo on Friday", "spans": []})
    return member(layer, "judge", Role.ADJUDICATOR)


@pytest.fixture
def api(judge):
    run_jobs(routines=True)
    return api_for(judge)


def look_again(api):
    assert api.post(URL, {}).status_code == 202
    run_jobs()
    return listed(api)


def listed(api):
    return {each["document"]: each for each in api.get(URL).json()["results"]}


def answer(api, suspicion, spans, **more):
    return api.put(f"/api/v1/suspicions/{suspicion['id']}/decision", {"spans": spans, **more})


def gold_of(layer, name):
    return next(record.spans for record in records_of(layer) if record.id == name)


def dealt(api, **wish):
    return [card["document"] for card in api.post(URL + "/next", wish).json()["cards"]]


def test_the_routine_lists_odd_places_and_holds_no_document_back(layer, api):
    found = listed(api)
    assert {name: (each["spans"], each["suggested"]) for name, each in found.items()} == {
        "odd": ([span(3, 7, "PER")], [span(3, 7)]),
        "bare": ([], [span(3, 7)]),
    }
    assert all(record.spans is not None for record in records_of(layer))
    assert look_again(api) == found


def test_an_answer_changes_the_gold_and_undoing_it_reopens_the_suspicion(layer, api):
    odd = listed(api)["odd"]
    step = answer(api, odd, odd["suggested"]).json()["step"]
    assert answer(api, odd, odd["suggested"]).json()["step"] == step
    assert (gold_of(layer, "odd"), set(look_again(api))) == ([RIGHT], {"bare"})
    assert api.delete(f"/api/v1/steps/{step}").status_code == 200
    assert (gold_of(layer, "odd"), set(listed(api))) == ([WRONG], {"odd", "bare"})


def test_a_dismissal_lasts_whatever_finds_the_place_again(layer, api):
    found = listed(api)
    for each in found.values():
        assert answer(api, each, each["spans"]).status_code == 200
    assert look_again(api) == {}
    wider = Found(
        found["odd"]["task"], "in Oslo", 0, 7, [WRONG], [Span(0, 7, "LOC")], 0.9, "A tagger."
    )
    assert suspicions.replace(layer, "tagger", [wider]) == 0
    assert (gold_of(layer, "odd"), gold_of(layer, "bare")) == ([WRONG], [])


def test_what_was_found_in_a_document_that_has_gone_since_is_dropped(layer, api):
    gone = Found(layer.tasks.latest("id").id + 1, "Oslo", 3, 7, [WRONG], [RIGHT], 0.9, "A tagger.")
    assert suspicions.replace(layer, "tagger", [gone]) == 0


def test_sources_share_one_ranking_and_leave_each_other_alone(layer, api):
    task = layer.tasks.get(document__external_id="odd")
    day = Found(
        task.id, "Monday", 11, 17, [], [Span(11, 17, "ORG", confidence=0.9)], 0.99, "A tagger."
    )
    suspicions.replace(layer, "tagger", [day])
    look_again(api)
    sources = [each["source"] for each in api.get(URL).json()["results"]]
    assert sources == ["tagger", "consistency", "consistency"]
    suspicions.replace(layer, "tagger", [])
    assert api.get(URL).json()["count"] == 2


def test_gold_that_has_changed_since_is_neither_dealt_nor_overwritten(layer, judge, api):
    odd, task = listed(api)["odd"], layer.tasks.get(document__external_id="odd")
    decisions.edit(task=task, removed=[WRONG], added=[Span(3, 7, "ORG")], by=judge)
    assert answer(api, odd, odd["suggested"]).status_code == 409
    assert dealt(api) == ["bare"]
    assert gold_of(layer, "odd") == [Span(3, 7, "ORG")]


def test_a_second_adjudicator_cannot_overrule_unawares_nor_an_annotator_at_all(layer, api):
    odd = listed(api)["odd"]
    assert answer(api_for(member(layer, "a")), odd, []).status_code == 403
    assert answer(api, odd, [span(3, 99)]).status_code == 400
    answer(api, odd, odd["suggested"])
    assert answer(api_for(member(layer, "b", Role.ADJUDICATOR)), odd, []).status_code == 409
    assert gold_of(layer, "odd") == [RIGHT]


def test_one_left_for_later_comes_last_unless_it_is_kept(api):
    first, second = dealt(api)
    pk = listed(api)[first]["id"]
    api.post(f"/api/v1/suspicions/{pk}/later")
    assert dealt(api) == [second, first]
    assert dealt(api, keep=[pk]) == [first, second]


def test_two_adjudicators_are_never_dealt_the_same_one(layer, api):
    other = api_for(member(layer, "b", Role.ADJUDICATOR))
    mine = dealt(api, size=1)
    assert sorted(mine + dealt(other)) == ["bare", "odd"]
    assert dealt(api) == mine
    dealt(other, size=0)
    assert len(dealt(api)) == 2


def test_alike_ones_take_one_answer_and_one_undo(layer, judge, api):
    twice, text = [span(0, 4, "PER"), span(9, 13, "PER")], "Riga and Riga"
    add(layer, *({"id": name, "text": text, "spans": twice} for name in ("one", "two")))
    tasks = layer.tasks.filter(document__text=text).order_by("id")
    found = [
        Found(task.id, "Riga", at, at + 4, [Span(at, at + 4, "PER")], [], 0.99, "A tagger.")
        for task in tasks
        for at in (0, 9)
    ]
    suspicions.replace(layer, "tagger", found)
    card = api.post(URL + "/next", {"size": 1}).json()["cards"][0]
    same = api.get(f"/api/v1/suspicions/{card['id']}/alike").json()
    assert card["alike"] == same["count"] == 3
    decisions.edit(task=tasks[1], removed=[Span(0, 4, "PER")], added=[], by=judge)
    ids = [listed(api)["odd"]["id"], *(each["id"] for each in same["results"])]
    made = answer(api, card, [span(0, 4)], alike=ids, signature=card["signature"]).json()
    assert made["left_out"] == 2
    assert gold_of(layer, "one") == [Span(0, 4, "LOC"), Span(9, 13, "LOC")]
    assert (gold_of(layer, "two"), gold_of(layer, "odd")) == ([Span(9, 13, "LOC")], [WRONG])
    settled = layer.suspicions.exclude(decision=None)
    assert [row.decision.start == row.start for row in settled] == [True] * 3
    api.delete(f"/api/v1/steps/{made['step']}")
    assert sorted(dealt(api)) == ["bare", "odd", "one", "one", "two"]
