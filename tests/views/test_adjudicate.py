"""The tabs of the Adjudicate screen."""

import pytest

from annotation.domain.adjudicating import proposals, steps
from annotation.models import Action, Conflict, Task
from tests.building import make_layer, run_jobs
from tests.disputes import Judge, add_alike, gold_of, span

HERE = "/p/notes/entities/adjudicate/"
TABS = ["", "review/", "unknowns/", "bulk/", "history/"]


@pytest.fixture
def judge(layer, client):
    judge = Judge(layer)
    client.force_login(judge.user)
    return judge


def test_a_document_of_another_project_is_not_found(client, judge):
    add_alike(make_layer("secret"), 1)
    assert client.get(f"/p/notes/entities/documents/{Task.objects.get().id}/").status_code == 404


def test_each_tab_says_what_to_do_when_it_is_empty(client, judge):
    assert all('class="card empty"' in client.get(HERE + tab).text for tab in TABS)


def test_the_lists_have_a_row_for_each(layer, client, judge):
    add_alike(layer, 2)
    for conflict in judge.conflicts():
        judge.decide(conflict, span(8, 10, unknown=True))
    Task.objects.update(flagged=True)
    for tab in ("review/", "unknowns/", "history/"):
        assert client.get(HERE + tab).text.count("<tr>") == 3


def test_the_count_in_the_bar_includes_reviews(layer, client, judge):
    add_alike(layer, 2)
    Task.objects.filter(id=Task.objects.first().id).update(flagged=True)
    assert 'Adjudicate <span class="count">3</span>' in client.get(HERE).text


@pytest.mark.parametrize("query", ["?kind=odd", "?label=NONE", "bulk/?above=7", "bulk/?above=nan"])
def test_a_bad_query_gets_a_message(client, judge, query):
    assert "notice error" in client.get(HERE + query, follow=True).text


def test_the_bulk_page_comes_first_and_fresh_proposals_after_it(layer, client, judge):
    add_alike(layer, 3)
    assert 'hx-trigger="load"' in client.get(HERE + "bulk/").text
    assert proposals.is_stale(layer)
    assert (
        'hx-trigger="load"' not in client.get(HERE + "bulk/", headers={"HX-Request": "true"}).text
    )
    assert not proposals.is_stale(layer)


def test_proposals_are_previewed_taken_and_undone(layer, client, judge, monkeypatch):
    monkeypatch.setattr(steps, "LARGE", 2)
    add_alike(layer, 3)
    proposals.refresh(layer)
    Conflict.objects.update(confidence=0.96, proposal="[]")
    page = client.get(HERE + "bulk/").text
    assert "Take 3 proposals" in page
    assert "The confidence is unchecked" in page
    following = client.post(HERE + "bulk/", {"above": "95", "count": "2"}).url
    run_jobs()
    assert "Nothing was taken" in client.get(following).text
    client.post(HERE + "bulk/", {"above": "95", "count": "3"})
    run_jobs()
    assert "Took 3 proposals" in client.get(following).text
    client.post(f"{HERE}history/{Action.objects.get(verb='proposals:taken').id}/undo")
    run_jobs()
    assert "Undid 3 decisions" in client.get(following).text
    assert (gold_of(layer), len(judge.conflicts())) == ([[("Ada", "PER", "agreed")]] * 3, 3)
