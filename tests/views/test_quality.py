import re
from html import unescape
from urllib.parse import urljoin

import pytest

from annotation.models import Role
from tests.building import add, member, run_jobs
from tests.quality import marked, span

HOME = "/p/notes/entities/"
TABS = ["quality/", "quality/labels/", "quality/pairs/", "quality/annotators/"]
ODD = "<b>R&D/+?"


@pytest.fixture
def judge(layer, client):
    client.force_login(member(layer, "judge", Role.ADJUDICATOR))
    return client


def disagree(layer, numbers):
    """Each number brings two labels and an annotator of its own."""
    records = []
    for n in numbers:
        ours, theirs = ([span(0, 4, f"{ODD}{n}{side}")] for side in "ab")
        work = {"a": ours, f"b+{n}": theirs, "c": ours}
        records.append(marked(f"Oslo <i>{n}", **work) | {"spans": ours})
    add(layer, *records)
    run_jobs(routines=True)


def test_every_link_opens_and_nobodys_text_becomes_markup(layer, judge):
    disagree(layer, range(2))
    links = set()
    for tab in TABS:
        html = judge.get(HOME + tab).text
        assert ODD not in html
        found = re.findall(r'href="([^"]*(?:disagreements|mistakes)/[^"]*)"', html)
        assert found
        links.update(urljoin(HOME + tab, unescape(link)) for link in found)
    for link in links:
        answer = judge.get(link)
        assert answer.status_code == 200, link
        assert ODD not in answer.text
        assert "<i>" not in answer.text
        if "label=" in link or "marked=" in link:
            assert 'class="example"' in answer.text, link


def test_an_attribute_may_have_the_name_of_a_method(layer, judge):
    add(layer, marked("Oslo", **{n: [span(0, 4, attributes={"items": n})] for n in "ab"}))
    assert "items: b" in judge.get(HOME + "quality/disagreements/").text


def test_many_labels_and_annotators_are_paged(layer, judge):
    disagree(layer, range(40))
    pages = [judge.get(HOME + tab).text for tab in TABS]
    assert "1 to 25 of 80" in pages[1]
    assert "among 12 of 80 labels" in pages[1]
    assert "1 to 25 of 81" in pages[2]


def test_with_nothing_shared_the_page_says_so(layer, judge):
    assert "Waiting for a worker" in judge.get(HOME + "quality/").text
    add(layer, marked("Oslo waits", a=[span(0, 4)]), marked("Riga waits", b=[span(0, 4)]))
    run_jobs(routines=True)
    for tab in TABS[:3]:
        assert "Agreement is not defined" in judge.get(HOME + tab).text


def test_figures_are_sent_again_only_once_they_have_changed(layer, judge):
    disagree(layer, [0])
    (poll,) = re.findall(r'hx-get="([^"]*)"', judge.get(HOME + "quality/").text)
    assert judge.get(poll, headers={"HX-Request": "true"}).status_code == 204
    disagree(layer, [1])
    assert judge.get(poll, headers={"HX-Request": "true"}).status_code == 200


def test_a_link_to_a_label_that_has_gone_says_why(judge):
    answer = judge.get(HOME + "quality/disagreements/?label=GONE")
    assert answer.status_code == 400
    assert "has no label “GONE”" in answer.text


def test_an_adjudicator_sets_the_rate_of_checks(layer, judge):
    assert (
        "Hidden checks are on"
        in judge.post(HOME + "quality/checks/", {"one_in": 10}, follow=True).text
    )
    judge.post(HOME + "quality/checks/", {"one_in": 1})
    layer.refresh_from_db()
    assert layer.check_one_in == 10


def test_annotators_have_feedback_and_nothing_else(layer, client):
    client.force_login(member(layer, "a"))
    more = ["disagreements/", "annotators/mistakes/?annotator=a", "suspicions/", "checks/"]
    paths = [*TABS, *(f"quality/{each}" for each in more)]
    assert {client.get(HOME + path).status_code for path in paths} == {403}
    disagree(layer, [0])
    html = client.get(HOME + "feedback/").text
    assert "No feedback yet" in html
    assert f'href="{HOME}feedback/" aria-current="page"' in html
    assert f"{HOME}quality/" not in html


def test_skips_and_pace_open_the_work_that_they_count(layer, judge):
    def by_a(text, **work):
        return {"text": text, "annotations": [{"annotator": "a", "spans": [], **work}]}

    skipped = by_a("Quux", state="skipped", note=ODD)
    add(layer, by_a("One two", seconds=6), by_a("One two three", seconds=30), by_a("No"), skipped)
    run_jobs(routines=True)
    html = judge.get(HOME + "quality/annotators/mistakes/?annotator=a").text
    skips, *pace = (unescape(link) for link in re.findall(r'href="([^"]*/work/[^"]*)"', html))
    (row,) = (shown := judge.get(skips)).context["rows"]
    assert (row.opening, row.note, ODD in shown.text, len(pace)) == ("Quux", ODD, False, 3)
    rows = judge.get(pace[0]).context["rows"]
    assert [(row.seconds, row.tokens_per_minute) for row in rows] == [(30, 6), (6, 20)]
    called = judge.get("/api/v1/projects/notes/work?annotator=a").json()
    assert [each["tokens"] for each in called["results"]] == [3, 2]
