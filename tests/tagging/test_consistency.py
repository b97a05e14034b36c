import re

import pytest
from msgspec.structs import replace

from benchmarks.simulation import plant_errors
from tagging.consistency import inconsistencies
from tagging.formats import ReadOptions, read
from tagging.records import Record
from tagging.spans import Span, overlaps
from tests.corpora import corpus


def gold(marked, **fields):
    """“in [Oslo|LOC]”; the label ? is gold unknown."""
    text, spans = "", []
    for plain, quote, label in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)])?", marked):
        text += plain + quote
        if quote:
            spans.append(Span(len(text) - len(quote), len(text), label, unknown=label == "?"))
    tokens = [word.span() for word in re.finditer(r"\S+", text)]
    return Record(text=text, tokens=tokens, spans=spans, **fields)


USUAL = [gold("in [Port Vila|LOC] now")] * 5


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
    (suspect,) = inconsistencies([*USUAL, gold(odd)])
    assert (suspect.record, suspect.spans) == (5, tuple(gold(odd).spans))
    assert suspect.suggested == (Span(3, 12, "LOC"),)


def test_the_reason_gives_the_counts():
    (suspect,) = inconsistencies([*USUAL, gold("to [Port Vila|LOC]"), gold("in Port Vila")])
    assert suspect.reason == (
        "“Port Vila” is unmarked here, but marked LOC in 6 of its 6 other places, "
        "5 of 5 after the same word, 1 of 1 before the same word."
    )


def test_a_stray_span_is_to_be_removed():
    (suspect,) = inconsistencies([*USUAL, gold("in [Port Vila|LOC] [now|LOC]")])
    assert (suspect.start, suspect.suggested) == (13, ())


def test_a_context_of_its_own_excuses_another_label():
    assert inconsistencies(USUAL * 4 + [gold("[Port Vila|ORG] won")] * 3) == []


def test_what_the_gold_does_not_claim_is_not_suspected():
    silent = [
        gold("in [Port Vila Bank|ORG] now"),
        gold("in [Port Vila|?] now"),
        gold("in Port Vila now", unasked=("LOC",)),
        replace(gold("in Port Vila now"), spans=None),
    ]
    assert inconsistencies(USUAL + silent) == []


def test_token_tags_are_compared_and_untagged_tokens_are_not():
    usual, odd, gap = "[a|DET] [run|NOUN]", "[a|DET] [run|VERB]", "[a|DET] run"
    (suspect,) = inconsistencies([gold(each, token_tags=True) for each in [usual] * 4 + [odd, gap]])
    assert (suspect.record, suspect.suggested) == (4, (Span(2, 5, "NOUN"),))


def test_most_of_the_first_hundred_are_planted_errors():
    path = corpus("ncbi-disease/conll/train.tsv")
    experts = [entry.record for entry in read([path], ReadOptions())]
    suspects = inconsistencies(plant_errors(experts, 0.05, seed=0))[:100]
    restored = [
        list(each.suggested) == [s for s in experts[each.record].spans if overlaps(s, each)]
        for each in suspects
    ]
    assert sum(restored) >= 60
