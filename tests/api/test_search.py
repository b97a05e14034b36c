import pytest

from annotation.domain.browsing import scanning
from annotation.models import Role
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member

BASE = "/api/v1/projects/notes/"


@pytest.fixture
def api(layer):
    return api_for(member(layer, "judge", Role.ADJUDICATOR))


@pytest.fixture(params=["in one go", "out of time at once"])
def hurry(request, monkeypatch):
    if request.param != "in one go":
        monkeypatch.setattr(scanning, "REQUEST_SECONDS", -1)
        monkeypatch.setattr(scanning, "FIRST_STRIDE", 4)


def pages(api, url):
    while url:
        page = api.get(url).json()
        yield page
        url = page["next"]


def test_following_next_gives_each_match_once_however_soon_time_runs_out(layer, api, hurry):
    texts = {f"d{n}": "Oslo, oslo and Oslofjord" if n % 7 in (0, 1, 2) else "no" for n in range(30)}
    records = [{"id": name, "text": text} for name, text in texts.items()]
    add(layer, *records[:15])
    add(make_layer("other"), *["Oslo elsewhere"] * 9)
    add(layer, *records[15:])
    matching = [name for name, text in texts.items() if text != "no"]

    listed = list(pages(api, BASE + "documents?q=OSLO&page_size=2"))
    assert [row["id"] for page in listed for row in page["results"]] == matching
    assert listed[0]["complete"] == (listed[0]["count"] == len(matching))
    counts = pages(api, BASE + "documents?q=OSLO&page_size=0")
    assert sum(page["count"] for page in counts) == len(matching)

    lines = pages(api, BASE + "concordance?q=OSLO&page_size=3")
    places = [(line["id"], line["start"]) for page in lines for line in page["results"]]
    assert places == [(name, start) for name in matching for start in (0, 6)]
    counts = pages(api, BASE + "concordance?q=OSLO&inside=true&page_size=0")
    assert sum(page["readings"].get("open", 0) for page in counts) == 3 * len(matching)


def test_a_row_shows_the_part_of_a_long_text_that_matched(layer, api):
    text = "😀 Ann " + "filler " * 400 + "saw Ünal there " + "filler " * 400
    at = text.index("Ünal")
    spans = [{"start": 2, "end": 5, "label": "PER"}, {"start": at, "end": at + 4, "label": "LOC"}]
    add(layer, {"text": text, "spans": spans})
    for query, span in [("", spans[0]), ("q=ünal", spans[1]), ("label=LOC", spans[1])]:
        (row,) = api.get(BASE + "documents?" + query).json()["results"]
        assert row["spans"] == [span]
        assert row["more"] and len(row["excerpt"]) < 300
        assert text[row["start"] :].startswith(row["excerpt"])
        assert row["hit"] == ([at, at + 4] if "q=" in query else None)


def test_the_concordance_says_how_the_gold_reads_each_occurrence(layer, api):
    def gold(*spans):
        return [{"start": start, "end": end, "label": label} for start, end, label in spans]

    add(
        layer,
        {"text": "New York", "spans": gold((0, 8, "LOC"))},
        {"text": "new york Times", "spans": gold((0, 14, "ORG"))},
        {"text": "New York", "spans": gold((4, 8, "LOC"))},
        {"text": "New York, New Yorker", "spans": []},
        "New York!",
        "在New York住",
    )
    annotate(layer, member(layer, "ann"), Span(0, 8, "LOC"))
    annotate(layer, member(layer, "bob"), Span(0, 8, "ORG"))
    found = api.get(BASE + "concordance?q=New York").json()
    readings = ["exact:LOC", "within:ORG", "part:LOC", "none", "disputed", "open"]
    assert [line["reading"] for line in found["results"]] == readings
    assert found["readings"] == dict.fromkeys(readings, 1)
    chosen = api.get(BASE + "concordance?q=New York&reading=none&inside=true").json()
    assert [line["start"] for line in chosen["results"]] == [0, 10]


def test_a_bulk_change_that_is_misspelt_or_not_allowed_starts_nothing(layer, api):
    for body, status in [
        ({"do": "remove", "lable": "PER"}, 400),
        ({"do": "relabel", "to": "NOPE"}, 400),
        ({"do": "trim", "to": " "}, 400),
        ({"do": "mark", "to": "PER", "q": "Ann"}, 400),
        ({"do": "remove", "concordance": True}, 400),
        ({"do": "move", "to": "Main"}, 403),
    ]:
        assert api.post(BASE + "bulk-changes", body).status_code == status, body
    assert api.post(BASE + "bulk-changes?label=PER", {"do": "remove"}).status_code == 400
    assert not layer.jobs.filter(kind__startswith="bulk").exists()
    started = api.post(BASE + "bulk-changes?preview=true", {"do": "remove"})
    assert (started.status_code, started.json()["title"]) == (202, "Working out what would change")
