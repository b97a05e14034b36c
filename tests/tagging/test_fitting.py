from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tagging.fitting import fit
from tagging.rules import Rules
from tagging.spans import Span
from tests.tagging.taggers.notes import SEGMENTER, note

RULES = st.builds(Rules, *[st.booleans()] * 4) | st.just(Rules(one_token=True))


def fitted(marked, **rules):
    record = note(marked)
    spans = fit(Rules(**rules), record.text, record.tokens, record.spans)
    return [record.text[span.start : span.end] for span in spans]


def test_spans_bend_to_each_rule():
    assert fitted("[Oslo|LOC] [Riga|LOC]") == ["Oslo", "Riga"]
    assert fitted("[Oslo|LOC] [Riga|LOC] [Bo|PER]", merge_adjacent=True) == ["Oslo Riga", "Bo"]
    assert fitted('["Oslo",|LOC] [!|LOC]', edge_punctuation=False) == ["Oslo"]
    assert fitted("[Zor|LOC]v[ik|PER] waits", snap=True) == ["Zorvik"]
    assert fitted("[Port Vila|X] [waits|Y]", one_token=True) == ["waits"]


@given(st.text("ab .,\n東😀", min_size=1, max_size=20), st.lists(st.integers(0, 20)), RULES)
def test_whatever_comes_out_passes_the_layers_own_check(text, cuts, rules):
    edges = sorted({min(cut, len(text)) for cut in cuts})
    spans = [Span(a, b, "XY"[a % 2]) for a, b in pairwise(edges)]
    tokens = SEGMENTER.segment(text).tokens
    result = fit(rules, text, tokens, spans)
    rules.check(text, result, tokens)
    assert fit(rules, text, tokens, result) == result
