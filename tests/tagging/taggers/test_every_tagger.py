"""What holds for each tagger that learns from gold."""

import subprocess
import sys
import zipfile
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from tagging.errors import InputError
from tagging.rules import Rules
from tagging.spans import Span
from tagging.taggers import TAGGERS, default_name, learn, load, save
from tests.tagging.taggers.notes import SMALL_ENCODER, TRIPS, marked, note

SETTINGS = {"model": SMALL_ENCODER}


@pytest.fixture(params=["rules", "frequent", "hmm", "crf", "encoder", "bilstm"])
def name(request):
    if lack := TAGGERS[request.param].lacks():
        pytest.skip(lack)
    return request.param


@cache
def traveller(name):
    return learn(name, TRIPS, SETTINGS)


def test_spans_have_source_offsets_and_confidences(name):
    text = "😀  We met Ada Berg in Riga again.\r\n\r\nMira flew to Port Vila today."
    spans = traveller(name).tag_text(text)
    Rules().check(text, spans)
    assert [(text[span.start : span.end], span.label) for span in spans] == [
        ("Ada Berg", "PER"),
        ("Riga", "LOC"),
        ("Mira", "PER"),
        ("Port Vila", "LOC"),
    ]
    assert all(0.5 < span.confidence <= 1 for span in spans)


def test_empty_records_keep_their_places(name):
    tagger = traveller(name)
    found = tagger.tag([note(" "), TRIPS[0], note(""), TRIPS[1]])
    assert [[span.bare() for span in spans] for spans in found] == [
        [],
        TRIPS[0].spans,
        [],
        TRIPS[1].spans,
    ]
    assert tagger.tag([]) == tagger.doubts([]) == []


def test_a_sentence_longer_than_any_window_is_read_to_its_end(name):
    text = "today " * 700 + "Mira flew to Oslo today."
    assert traveller(name).tag_text(text)[-1].bare() == Span(4213, 4217, "LOC")


def test_what_nobody_has_judged_is_not_learned_as_outside(name):
    silent = [
        note("Mira flew to Oslo today.", spans=None),
        note("[Mira|PER] flew to [Oslo|?] today."),
        note("[Mira|PER] flew to Oslo today.", unasked=("LOC",)),
    ]
    tagger = learn(name, [*TRIPS, *silent * 20], SETTINGS)
    assert marked(tagger, "Mira flew to Oslo today.") == "[Mira|PER] flew to [Oslo|LOC] today."


def test_token_tags_are_one_a_token_and_an_untagged_token_teaches_nothing(name):
    tagged = [note("[dogs|NOUN] [cats|NOUN] [run|VERB] [oh|INTJ]", token_tags=True)] * 8
    gaps = [note("[dogs|NOUN] cats run oh", token_tags=True)] * 20
    tagger = learn(name, tagged + gaps, SETTINGS)
    assert marked(tagger, "dogs cats run oh") == "[dogs|NOUN] [cats|NOUN] [run|VERB] [oh|INTJ]"


def test_a_saved_tagger_tags_as_before_under_its_own_text_contract(name, tmp_path):
    card = {"segmenter": {"normalize": ["nfkc"], "tokenizer": "words"}, "documents": 24}
    save(traveller(name), tmp_path / "trips", card)
    loaded = load(tmp_path / "trips")
    assert loaded.card == card
    assert loaded.tag(TRIPS[:3]) == traveller(name).tag(TRIPS[:3])
    assert (
        marked(loaded, "Mira flew to Ｏｓｌｏ today.") == "[Mira|PER] flew to [Ｏｓｌｏ|LOC] today."
    )
    assert [path.name for path in tmp_path.iterdir()] == ["trips"]


@pytest.mark.parametrize("name", ["rules", "hmm"])
def test_nested_gold_is_learned_as_its_outermost_spans(name):
    bank = note("the [Bank of Riga|ORG] shut")
    nested = replace(bank, spans=[Span(12, 16, "LOC"), *bank.spans])
    assert marked(learn(name, [nested] * 3), bank.text) == "the [Bank of Riga|ORG] shut"


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("hmm", {}, "no gold span"),
        ("rules", {}, "no rules yet"),
        ("best", {}, "Choose from: rules, frequent"),
        ("hmm", {"sead": 1}, "unknown field `sead`"),
    ],
)
def test_what_cannot_be_learned_says_why(name, given, message):
    with pytest.raises(InputError, match=message):
        learn(name, [note("all quiet"), note("[Oslo|?]")], given)


def test_a_file_that_is_cut_short_or_holds_a_pickle_is_refused(tmp_path):
    path = tmp_path / "trips"
    save(traveller("hmm"), path, {})
    (tmp_path / "cut").write_bytes(path.read_bytes()[:200])
    with zipfile.ZipFile(path, "a") as archive, archive.open("more.npy", "w") as file:
        np.save(file, np.array([{}]), allow_pickle=True)
    for bad in (path, tmp_path / "cut"):
        with pytest.raises(InputError, match="is not a tagger"):
            load(bad)


def test_listing_the_taggers_imports_nothing_heavy():
    code = (
        "import sys, tagging.taggers as t; [kind.available for kind in t.TAGGERS.values()];"
        "print(sorted({'numpy', 'torch', 'django'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_without_the_neural_extra_the_default_is_crf_and_the_others_name_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert default_name() == "crf"
    for name in ("encoder", "bilstm", "hub"):
        with pytest.raises(InputError, match=r"pip install 'goldspan\[neural\]'"):
            learn(name, TRIPS)
