import json
from itertools import combinations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain.quality import examples
from annotation.models import Role
from tests.building import add, annotate, api_for, import_files, member, run_jobs
from tests.corpora import corpus
from tests.quality import OSLO, every_example, marked, span

URL = "/api/v1/projects/notes/"
TEXT = "😀 Ada Berg left Oslo for Riga"
ADA, BERG = span(2, 10, "PER"), span(6, 10, "PER")
CITY, PORT = span(16, 20), span(25, 29)


@pytest.fixture
def api(layer):
    return api_for(member(layer, "judge", Role.ADJUDICATOR))


@pytest.fixture
def busy(layer, monkeypatch):
    """Every kind of disagreement, in pages so small that each limit is met."""
    for name, limit in {"PAGE": 4, "SIFTED": 5, "READ": 3, "AT_ONCE": 2}.items():
        monkeypatch.setattr(examples, name, limit)
    ways = [
        [ADA, CITY, PORT],
        [BERG, span(16, 20, "ORG")],
        [ADA, CITY | {"value": "NO"}, PORT | {"unknown": True}],
        [],
    ]
    records = [
        marked(f"{TEXT} {n}", a=ways[0], b=ways[n % 4], c=ways[n // 3]) | {"spans": ways[0]}
        for n in range(12)
    ]
    add(layer, *records)
    run_jobs(routines=True)


def times(api, call="disagreements", **query):
    return sum(each["times"] for each in every_example(api, call, **query))


def test_the_figures_say_when_they_are_behind(layer, api):
    add(layer, "Oslo")
    assert api.get(URL + "agreement").json()["figures"] is None
    annotate(layer, member(layer, "a"), OSLO)
    run_jobs(routines=True)
    annotate(layer, member(layer, "b"), OSLO)
    behind = api.get(URL + "agreement").json()
    assert (behind["fresh"], behind["figures"]["span_f1"]) == (False, None)
    run_jobs(routines=True)
    after = api.get(URL + "agreement").json()
    assert (after["fresh"], after["figures"]["span_f1"]) == (True, 1)


def test_each_count_of_disagreements_is_the_number_of_its_examples(api, busy):
    report = api.get(URL + "agreement").json()["figures"]
    counts = {kind: each["count"] for kind, each in report["kinds"].items()}
    assert all(counts.values())
    assert {kind: times(api, kind=kind) for kind in counts} == counts
    assert sum(times(api, a=a, b=b) for a, b in combinations("abc", 2)) == sum(counts.values())
    assert times(api, slice=report["batches"][0]["slice"]) == sum(counts.values())
    assert times(api, slice="suggestions:with") == 0
    for cell in report["confusion"]:
        if cell["b"]:
            assert times(api, label=cell["a"], other=cell["b"]) == cell["count"], cell
        else:  # two spans with different edges are one example
            assert cell["count"] / 2 <= times(api, label=cell["a"], alone="true") <= cell["count"]


def test_each_count_of_mistakes_is_the_number_of_its_examples(api, busy):
    _, person, _ = api.get(URL + "annotators").json()["figures"]["annotators"]
    assert person["gold"]["own_share"] == 0
    assert len(person["typical"]) > 2
    for kind, count in person["errors"].items():
        assert times(api, "mistakes", annotator="b", kind=kind) == count
    for habit in person["typical"]:
        query = {key: habit[key] or "" for key in ("kind", "gold", "marked")}
        assert times(api, "mistakes", annotator="b", **query) == habit["count"]
    wrong = person["gold"]["predicted"] - person["gold"]["correct"]
    assert times(api, "mistakes", annotator="b", lowers="precision") == wrong


def test_an_example_shows_each_reading_once_at_the_right_offsets(layer, api):
    text = "word " * 40 + TEXT
    whole, part = ({**each, "start": each["start"] + 200, "end": 210} for each in (ADA, BERG))
    add(layer, marked(text, a=[whole], b=[part], c=[whole]))
    (example,) = every_example(api, "disagreements")
    assert example["text"][example["start"] - example["offset"] :].startswith("Ada Berg")
    assert example["sides"] == [
        {"annotators": ["a", "c"], "spans": [whole]},
        {"annotators": ["b"], "spans": [part]},
    ]


def test_a_page_of_examples_costs_no_more_as_the_layer_grows(layer, api, monkeypatch):
    monkeypatch.setattr(examples, "READ", 10)
    monkeypatch.setattr(examples, "AT_ONCE", 5)
    costs = []
    for numbers in (range(12), range(12, 60)):
        add(layer, *(marked(f"Oslo {n}", a=[span(0, 4)], b=[span(0, 4)]) for n in numbers))
        with CaptureQueriesContext(connection) as queries:
            page = api.get(URL + "disagreements").json()
        assert page["results"] == []
        assert page["after"]
        costs.append(len(queries))
    assert costs[1] <= costs[0]


@pytest.mark.parametrize(
    "query", ["label=NONE", "kind=odd", "after=x", "slice=x", f"after={'9' * 30}-0"]
)
def test_a_bad_question_is_refused(api, query):
    assert api.get(f"{URL}disagreements?{query}").status_code == 400


def test_annotators_and_outsiders_are_kept_out(layer):
    annotator = member(layer, "a")
    api = api_for(annotator)
    calls = ["agreement", "annotators", "disagreements", "mistakes?annotator=a", "hidden-checks"]
    assert {api.get(URL + call).status_code for call in [*calls, "suspicions"]} == {403}
    assert api.put(URL + "hidden-checks", {"one_in": 0}).status_code == 403
    annotator.memberships.all().delete()
    assert {api.get(URL + call).status_code for call in [*calls, "my-feedback"]} == {404}


def test_a_crowds_figures_equal_a_plain_count_and_the_published_one(layer, api):
    path = corpus("crowd-ner/annotations.jsonl")
    import_files("notes", path, corpus("crowd-ner/gold.jsonl"))
    run_jobs(routines=True)
    both = marks = 0
    for line in path.read_text().splitlines():
        work = [{tuple(s.values()) for s in w["spans"]} for w in json.loads(line)["annotations"]]
        for ours, theirs in combinations(work, 2):
            both, marks = both + len(ours & theirs), marks + len(ours) + len(theirs)
    assert api.get(URL + "agreement").json()["figures"]["span_f1"] == 2 * both / marks
    scores = [each["gold"] for each in api.get(URL + "annotators").json()["figures"]["annotators"]]
    right, given = (
        sum(each["correct"] for each in scores),
        sum(each["predicted"] + each["support"] for each in scores),
    )
    assert (len(scores), round(200 * right / given, 2)) == (46, 57.33)
