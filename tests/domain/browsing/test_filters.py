import pytest
from django.db import connection

from annotation.domain.browsing import filters
from annotation.domain.browsing.filters import Filters
from annotation.domain.browsing.phrases import Phrase
from annotation.fields import from_text
from annotation.models import Job
from tagging.errors import InputError
from tagging.spans import Span
from tests.building import add, annotate, member

TEXTS = {
    "de": "Frau MÜLLER aus der Straße",
    "decomposed": "Herr Mu\u0308ller",
    "plain": "Mr Muller",
    "el": "Η ΟΔΟΣ",
    "ru": "Москва",
    "zh": "北京市",
    "percent": "up 5% on_time",
    "near": "up 50 on time",
    "quotes": 'it\'s "so" C:\\temp (é.*) [x]',
}


def found(layer, **query):
    tasks = filters.tasks_for(layer, from_text(query, Filters))
    return set(tasks.values_list("document__external_id", flat=True))


def test_a_search_ignores_case_in_any_script_and_takes_every_sign_as_text(layer):
    add(layer, *({"id": name, "text": text} for name, text in TEXTS.items()))
    expected = {
        "müller": {"de", "decomposed"},
        "MULLER": {"plain"},
        "STRAẞE": {"de"},
        "οδος": {"el"},
        "мОСКВА": {"ru"},
        "北京": {"zh"},
        "5%": {"percent"},
        "%": {"percent"},
        "on_t": {"percent"},
        "'s \"SO": {"quotes"},
        "\\t": {"quotes"},
        "(É.*) [": {"quotes"},
        "é.+": set(),
    }
    for query, names in expected.items():
        assert found(layer, q=query) == names, query
        assert {name for name, text in TEXTS.items() if Phrase(query).pattern.search(text)} == names
    assert found(layer, q="decomposed") == {"decomposed"}


def test_each_filter_chooses_its_documents(layer):
    long = "x" * 250 + " Ünd"
    per, loc = {"start": 0, "end": 7, "label": "PER"}, {"start": 11, "end": 15, "label": "LOC"}
    meta = {"via": "a=b", "n": 3, "ok": True, "0": "é"}
    add(
        layer,
        {"id": "a", "text": "Dr. Ann in Oslo", "spans": [per, loc], "split": "test", "meta": meta},
        {"id": "b", "text": long, "spans": [{**per, "end": 254, "unknown": True}], "group": "g"},
    )
    add(layer, {"id": "c", "text": "Bob"})
    annotate(layer, member(layer, "ann"), Span(0, 3, "PER"))
    layer.tasks.filter(document__external_id="b").update(flagged=True)
    first = layer.tasks.earliest("id").id
    for query, names in [
        ({}, "abc"),
        ({"state": "open"}, "c"),
        ({"label": "PER"}, "ab"),
        ({"label": "PER", "span": "dr."}, "a"),
        ({"label": "LOC", "span": "dr."}, ""),
        ({"span": "x ünd"}, "b"),
        ({"unknowns": "true"}, "b"),
        ({"annotator": "ann"}, "c"),
        ({"split": "test"}, "a"),
        ({"split": "none"}, "bc"),
        ({"group": "g"}, "b"),
        ({"batch": "Main"}, "abc"),
        ({"batch": "Pilot"}, ""),
        *(({"meta": entry}, "a") for entry in ("via=a=b", "n = 3", "ok=true", "0=é")),
        ({"meta": "via=a"}, ""),
        ({"import": str(Job.objects.latest("id").id)}, "c"),
        ({"flagged": "true"}, "b"),
        ({"ids": f"{first},{10**17}"}, "a"),
    ]:
        assert found(layer, **query) == set(names), query
        asked = from_text(query, Filters)
        assert asked.as_query() == query


@pytest.mark.parametrize(
    "query", [{"meta": "via"}, {"label": "NOPE"}, {"state": "x"}, {"ids": "1,x"}, {"q": "x" * 301}]
)
def test_a_filter_that_makes_no_sense_is_refused(layer, query):
    with pytest.raises(InputError):
        found(layer, **query)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite plans without statistics")
def test_gold_is_looked_up_by_its_task_and_never_by_its_label(layer):
    plan = filters.tasks_for(layer, Filters(label="PER")).explain()
    assert "goldspan_task_id" in plan and "label" not in plan
