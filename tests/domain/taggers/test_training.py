import json
import logging

import pytest

from annotation.domain.annotating import rechecks
from annotation.domain.background import jobs
from annotation.domain.quality import checks
from annotation.domain.setup import labels, merging
from annotation.domain.setup.label_fields import LabelFields
from annotation.domain.taggers import training, versions
from annotation.domain.taggers.options import TrainingOptions
from annotation.models import Action, GoldUse, Job, TaggerVersion
from tagging import taggers
from tagging.errors import InputError
from tagging.spans import Span
from tests.building import add, annotate, make_layer, member, run_jobs
from tests.datasets import layer_of, take
from tests.tagging.taggers.test_llm import KEY, quoting, server  # noqa: F401
from tests.trips import gold, pretag, suggested, train, trips


def learned_ids(layer):
    return versions.learned_ids(versions.in_use(layer))


def test_it_learns_from_train_and_unsplit_gold_and_from_nothing_else(layer):
    add(layer, *trips(1), *trips(1, 1, split="train"), "Nobody has marked this.")
    add(layer, *trips(1, 2, split="dev"), *trips(1, 3, split="test"), *trips(1, 4, split="train"))
    layer.project.documents.filter(external_id="trip-4").update(split="held")
    result = train(layer)
    assert learned_ids(layer) == {"trip-0", "trip-1"}
    assert (result["name"], result["documents"], result["spans"]) == ("hmm-1", 2, 4)
    assert result["dev"]["documents"] == 1


def test_it_never_learns_what_someone_is_still_to_mark(layer):
    a, b = member(layer, "a"), member(layer, "b")
    add(layer, {"id": "rechecked", "text": "in Oslo"}, {"id": "half done", "text": "in Riga"})
    for person in (a, b, a):
        annotate(layer, person, Span(3, 7, "LOC"))
    add(layer, *trips(2))
    task = {each.document.external_id: each for each in layer.tasks.all()}
    rechecks.send(layer=layer, chosen=layer.tasks.filter(id=task["rechecked"].id))
    checks.put_to(GoldUse.Use.CHECK, layer, [task["trip-1"].id])
    train(layer)
    assert learned_ids(layer) == {"trip-0"}


def test_with_no_gold_it_says_what_to_do_and_leaves_nothing_behind(layer):
    add(layer, "in Oslo", *trips(2, split="test"))
    job = jobs.run_here(training.new_job(layer=layer, chosen=TrainingOptions()))
    assert "no gold to learn from" in job.error
    assert not layer.taggers.exists()


def test_with_no_name_it_trains_the_tagger_in_use_or_else_the_default(layer):
    add(layer, *trips(4))
    names = [train(layer, name)["name"] for name in (None, "frequent", None)]
    assert names == ["hmm-1", "frequent-1", "frequent-2"]
    assert [each.name for each in layer.taggers.filter(in_use=True)] == ["frequent-2"]


def test_crf_stands_in_for_a_default_encoder_that_cannot_be_loaded(layer, settings, monkeypatch):
    def offline(name, *more):
        if name == "encoder":
            raise InputError("The model cannot be loaded.")
        return learn(name, *more)

    learn = taggers.learn
    monkeypatch.setattr(taggers, "learn", offline)
    monkeypatch.setitem(taggers.TAGGERS, "encoder", taggers.TAGGERS["crf"])
    settings.TAGGER = "encoder"
    add(layer, *trips(4))
    named = jobs.run_here(training.new_job(layer=layer, chosen=TrainingOptions(tagger="encoder")))
    assert named.error == "The model cannot be loaded."
    result = train(layer, None)
    assert (result["name"], "cannot be loaded" in result["note"]) == ("crf-1", True)


def test_terms_carry_over_to_later_versions_and_follow_a_rename(layer):
    add(layer, "Bo left OSLO for ZX-47")
    train(layer, "rules", patterns="Oslo\r\n", label="LOC")
    labels.change(label=layer.label_set.by_name["LOC"], fields=LabelFields(name="PLACE"))
    train(layer, None, patterns='Bo\tPER\n{"label": "ORG", "regex": "ZX-[0-9]+"}')
    pretag(layer)
    assert [*suggested(layer).values()] == [[("Bo", "PER"), ("OSLO", "PLACE"), ("ZX-47", "ORG")]]
    train(layer, "rules", patterns="Bo\tPER", fresh=True)
    pretag(layer)
    assert [*suggested(layer).values()] == [[("Bo", "PER")]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patterns": "Oslo\tCITY"}, "no label “CITY”"),
        ({"patterns": "Oslo\tLOC\n{broken"}, "Line 2"),
        ({"patterns": "O\0s\0\tLOC"}, "UTF-16"),
        ({"tagger": "hmm", "patterns": "Oslo\tLOC"}, "for the rules tagger"),
        ({"tagger": "crf", "model": "some/model"}, "for the encoder and hub"),
        ({"tagger": "magic"}, "no tagger “magic”"),
        ({"tagger": "llm"}, "GOLDSPAN_LLM_URL"),
    ],
)
def test_bad_options_are_refused_at_once(layer, options, message, monkeypatch):
    monkeypatch.delenv("GOLDSPAN_LLM_URL", raising=False)
    with pytest.raises(InputError, match=message):
        training.new_job(layer=layer, chosen=TrainingOptions(**options))


def test_a_layer_with_no_labels_takes_those_of_the_terms(db):
    take("in Oslo", "a.txt")
    train(layer_of(), "rules", patterns="Oslo\tCITY")
    pretag(layer_of())
    assert suggested(layer_of()) == {"in Oslo": [("Oslo", "CITY")]}


def test_an_older_version_follows_renames_and_merges_and_skips_retired_labels(db):
    layer = make_layer(names=("PER", "LOC", "ORG", "PLACE"))
    add(layer, gold("[Bo|PER] of [Acme|ORG] in [Oslo|LOC]"), "Bo, Acme, Oslo")
    train(layer, "rules")
    by_name = layer.label_set.by_name
    labels.change(label=by_name["PER"], fields=LabelFields(name="NAME"))
    labels.add_labels(layer=layer, names=["PER"])  # another label, under the old name
    merging.merge(label=by_name["LOC"], into=by_name["PLACE"])
    labels.retire(label=by_name["ORG"])
    run_jobs()
    pretag(layer)
    assert suggested(layer) == {"Bo, Acme, Oslo": [("Bo", "NAME"), ("Oslo", "PLACE")]}
    assert train(layer, "hmm")["labels"] == {"NAME": 1, "PLACE": 1}


def test_the_llm_is_prompted_from_the_layer_and_its_key_is_kept_nowhere(
    layer,
    server,  # noqa: F811
    caplog,
):
    caplog.set_level(logging.DEBUG)
    server.replies = [quoting(("Riga", "LOC"))]
    layer.guidelines.create(version=1, text="Leave out rivers.")
    labels.change(label=layer.label_set.by_name["LOC"], fields=LabelFields(description="A town."))
    add(layer, *trips(20), "to Riga")
    run_jobs(routines=True)
    assert (versions.in_use(layer).tagger, server.requests) == ("hmm", [])
    pretag(layer, "llm")
    assert suggested(layer) == {"to Riga": [("Riga", "LOC")]}
    ((_, authorization, body),) = server.requests
    assert KEY in authorization
    for part in ("Leave out rivers.", "LOC: A town.", "Ada Berg flew to Oslo"):
        assert part in json.dumps(body)
    rows = [list(model.objects.values()) for model in (TaggerVersion, Job, Action)]
    card = taggers.storage.read(versions.file_of(versions.in_use(layer)))
    assert KEY not in f"{rows}{card}{caplog.text}"
