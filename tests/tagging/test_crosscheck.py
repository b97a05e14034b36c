import pytest
from msgspec.structs import replace

from tagging.crosscheck import suspects
from tagging.errors import InputError
from tagging.spans import Span
from tests.tagging.taggers.notes import TRIPS, note

CLEAN = TRIPS * 3


def quoted(record, spans):
    return [f"{record.text[span.start : span.end]}/{span.label}" for span in spans]


@pytest.mark.parametrize(
    ("wrong", "gold", "predicted"),
    [
        ("[Mira|PER] flew to Oslo today.", [], ["Oslo/LOC"]),
        ("[Mira|PER] flew to Port [Vila|LOC] today.", ["Vila/LOC"], ["Port Vila/LOC"]),
        ("[Mira|PER] flew to [Oslo|PER] today.", ["Oslo/PER"], ["Oslo/LOC"]),
        ("[Mira|PER] flew to [Oslo|LOC] [today|LOC].", ["today/LOC"], []),
    ],
)
def test_each_kind_of_mistake_is_found(wrong, gold, predicted):
    record = note(wrong)
    (found,) = suspects([note("Nobody has looked.", spans=None), record, *CLEAN])
    assert found.record == 1
    assert (quoted(record, found.gold), quoted(record, found.predicted)) == (gold, predicted)
    assert record.text[found.start : found.end] == (predicted or gold)[0].split("/")[0]


def test_what_the_gold_leaves_open_or_a_tagger_cannot_say_is_not_suspected():
    trip = note("[Mira|PER] flew to [Port Vila|LOC] today.")
    blameless = [
        note("[Mira|PER] flew to [Oslo|?] today."),
        note("[Mira|PER] flew to Oslo today.", unasked=("LOC",)),
        note("[Mira|PER] flew to [Oslo|LOC] [today|DATE]."),  # the only DATE
        note("[Mira|PER] flew to [Osl|LOC]o today."),
        replace(trip, spans=[*trip.spans, Span(18, 22, "PER")]),
    ]
    assert suspects([*blameless, *CLEAN]) == []


def test_a_mistake_cannot_vouch_for_itself_within_its_group():
    repeated = [note("[Mira|PER] flew to Oslo today.", group="claim-9")] * 30
    assert {found.record for found in suspects([*repeated, *CLEAN])} >= set(range(30))


def test_too_little_gold_has_no_suspects():
    assert suspects([]) == suspects(TRIPS[:1]) == suspects([note("all quiet")] * 3) == []


def test_a_tagger_without_probabilities_is_refused():
    with pytest.raises(InputError, match="cannot check gold"):
        suspects(TRIPS, "rules")
