import pytest
from msgspec.structs import replace

from benchmarks.simulation import plant_errors
from tagging.consistency import inconsistencies
from tagging.spans import Span, overlaps
from tests.corpora import corpus
from tests.tagging.formats.samples import records_in
from tests.tagging.taggers.notes import note

USUAL = [note("in [Port Vila|LOC] now")] * 5


@pytest.mark.parametrize(
    "odd",
    [
        "in Port Vila now",
        "in [Port Vila|ORG] now",
        "in Port [Vila|LOC] now",
        "[in Port Vila|LOC] now",
        "in [Port|LOC] [Vila|LOC] now",
    ],
)
def test_the_odd_one_out_is_found_once_with_its_remedy(odd):
    (suspect,) = inconsistencies([*USUAL, note(odd)])
    assert (suspect.record, suspect.spans) == (5, tuple(note(odd).spans))
    assert suspect.suggested == (Span(3, 12, "LOC"),)


def test_the_reason_gives_the_counts():
    (suspect,) = inconsistencies([*USUAL, note("to [Port Vila|LOC]"), note("in Port Vila")])
    assert suspect.reason == (
        "“Port Vila” is unmarked here, but marked LOC in 6 of its 6 other places, "
        "5 of 5 after the same word, 1 of 1 before the same word."
    )


def test_a_stray_span_is_to_be_removed():
    (suspect,) = inconsistencies([*USUAL, note("in [Port Vila|LOC] [now|LOC]")])
    assert (suspect.start, suspect.suggested) == (13, ())


def test_a_context_of_its_own_excuses_another_label():
    assert inconsistencies(USUAL * 4 + [note("[Port Vila|ORG] won")] * 3) == []


def test_what_the_gold_does_not_claim_is_not_suspected():
    silent = [
        note("in [Port Vila Bank|ORG] now"),
        note("in [Port Vila|?] now"),
        note("in Port Vila now", unasked=("LOC",)),
        replace(note("in Port Vila now"), spans=None),
    ]
    assert inconsistencies(USUAL + silent) == []


def test_token_tags_are_compared_and_untagged_tokens_are_not():
    usual, odd, gap = "[a|DET] [run|NOUN]", "[a|DET] [run|VERB]", "[a|DET] run"
    (suspect,) = inconsistencies([note(each, token_tags=True) for each in [usual] * 4 + [odd, gap]])
    assert (suspect.record, suspect.suggested) == (4, (Span(2, 5, "NOUN"),))


def test_most_of_the_first_hundred_are_planted_errors():
    experts = records_in(corpus("ncbi-disease/conll/train.tsv"))
    suspects = inconsistencies(plant_errors(experts, 0.05, seed=0))[:100]
    restored = [
        list(each.suggested) == [s for s in experts[each.record].spans if overlaps(s, each)]
        for each in suspects
    ]
    assert sum(restored) >= 60
