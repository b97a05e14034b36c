from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.domain.adjudicating import reviews
from annotation.domain.background import jobs
from annotation.domain.setup import layer_rules
from annotation.domain.setup.layer_rules import LayerFields
from annotation.domain.taggers import pretagging, versions
from annotation.models import Job, Role, Suggestion
from tagging.errors import InputError
from tagging.spans import Span
from tests.building import add, annotate, make_layer, member, records_of, run_jobs
from tests.trips import gold, pretag, served, suggested, train, trips


@pytest.fixture
def queued(layer, monkeypatch):
    """Ten open tasks, in parts of two, and a tagger in use."""
    monkeypatch.setattr(pretagging, "PART", 2)
    add(layer, *[f"Note {at} in Oslo" for at in range(10)])
    train(layer, "rules", patterns="Oslo\tLOC")
    return layer


def test_it_trains_a_tagger_if_there_is_none_and_tags_every_unfinished_task(layer):
    add(layer, *trips(6), "Ines flew to Oslo today.", {"text": "to Riga", "split": "test"})
    result = pretag(layer, "crf")
    assert (result["name"], result["documents"]) == ("crf-1", 2)
    assert suggested(layer).keys() == {"Ines flew to Oslo today.", "to Riga"}
    first, second = served(layer, member(layer, "a")).suggestions
    assert (first.start, first.end, first.label, first.origin) == (0, 4, "PER", "crf-1")
    assert 0 < second.confidence <= 1


def test_a_correction_stands_and_nothing_is_doubled(layer):
    add(layer, "Java rocks")
    train(layer, "rules", patterns="Java\tLOC")
    pretag(layer)
    person = member(layer, "a")
    annotate(layer, person, Span(0, 4, "ORG"), submit=False)
    assert pretag(layer)["skipped"] == 1
    train(layer, "rules")
    assert pretag(layer)["documents"] == 1
    view = served(layer, person)
    assert (view.spans, view.suggestions) == ([Span(0, 4, "ORG")], [])
    assert Suggestion.objects.count() == 1


def test_neighbours_stay_two_until_the_rules_change_and_a_long_text_is_read_to_its_end(layer):
    long = "go " * 2000 + "Oslo"
    add(layer, "Oslo Riga", long)
    train(layer, "rules", patterns="Oslo\nRiga", label="LOC")
    pretag(layer)
    assert suggested(layer)["Oslo Riga"] == [("Oslo", "LOC"), ("Riga", "LOC")]
    assert [(s.start, s.end) for s in records_of(layer)[1].suggestions] == [(6000, 6004)]
    layer_rules.change(layer=layer, fields=LayerFields(merge_adjacent=True))
    run_jobs()
    layer.refresh_from_db()
    pretag(layer)
    assert suggested(layer)["Oslo Riga"] == [("Oslo Riga", "LOC")]


def test_a_token_layer_gets_one_tag_a_token(db):
    layer = make_layer(name="pos", names=("NOUN", "VERB"), kind="tokens")
    add(layer, gold("[dogs|NOUN] [bark|VERB]"), gold("[cats|NOUN] [run|VERB]"), "cats bark")
    pretag(layer, "hmm")
    assert suggested(layer) == {"cats bark": [("cats", "NOUN"), ("bark", "VERB")]}


def test_work_that_is_sent_back_is_not_shown_the_gold_that_the_tagger_learned(layer):
    add(layer, "in Oslo")
    work = [annotate(layer, member(layer, name), Span(3, 7, "LOC")) for name in "ab"]
    train(layer, "rules")
    work[0].refresh_from_db()
    reviews.send_back(annotation=work[0], comment="Again", by=member(layer, "j", Role.ADJUDICATOR))
    assert (pretag(layer)["withheld"], suggested(layer)) == (1, {})


def test_imported_predictions_are_kept_to_be_scored(layer):
    add(layer, gold("in [Oslo|ORG]"), use="suggestions")
    train(layer, "rules", patterns="Oslo\tLOC")
    pretag(layer)
    assert suggested(layer) == {"in Oslo": [("Oslo", "LOC")]}
    imported = layer.taggers.get(tagger="imported")
    assert imported.suggestions.count() == 1
    with pytest.raises(InputError, match="cannot tag other text"):
        versions.use(version=imported)


def test_the_head_of_the_queue_comes_first_and_a_crash_loses_nothing(queued):
    def crash(share):
        raise KeyboardInterrupt

    queued.tasks.filter(document__text="Note 7 in Oslo").update(position=-1)
    job = pretagging.new_job(layer=queued)
    with pytest.raises(KeyboardInterrupt):
        jobs.run_here(job, crash)
    assert suggested(queued).keys() == {"Note 7 in Oslo", "Note 0 in Oslo"}
    assert not job.parts.exists()

    # As a worker that was killed leaves it: silent, with a part that is still running.
    silent = {"state": "running", "attempts": 1, "heartbeat": timezone.now() - timedelta(minutes=5)}
    Job.objects.filter(id=job.id).update(**silent)
    Job.objects.create(kind=pretagging.pretag_part.name, parent=job, layer=queued, **silent)
    jobs.recover_lost()
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.result["documents"], job.result["skipped"]) == ("done", 8, 2)
    assert (len(suggested(queued)), job.parts.count()) == (10, 0)


def test_another_worker_can_take_parts_and_the_progress_is_one(queued):
    job, shares = pretagging.new_job(layer=queued), []

    def other_worker(share):
        shares.append(share)
        if part := job.parts.filter(state="queued").last():
            jobs.run(part.id)

    jobs.run_here(job, other_worker)
    assert shares == [0.2, 0.4, 0.6, 0.8, 1]
    assert (job.result["documents"], Suggestion.objects.count()) == (10, 10)


def test_one_cancel_stops_every_part(queued):
    job = pretagging.new_job(layer=queued)
    jobs.run_here(job, lambda _: jobs.cancel(Job.objects.get(id=job.id)))
    run_jobs()
    assert (job.state, len(suggested(queued))) == ("cancelled", 2)


def test_a_part_that_fails_fails_the_whole_with_its_reason(queued, monkeypatch):
    def refuse(*_):
        raise InputError("The endpoint is down.")

    monkeypatch.setattr(versions, "predict", refuse)
    job = jobs.run_here(pretagging.new_job(layer=queued))
    assert (job.state, job.error, job.parts.count()) == ("failed", "The endpoint is down.", 0)
