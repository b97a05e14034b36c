import pytest

from tagging.errors import InputError
from tagging.rules import Rules
from tagging.spans import Span

TEXT = '"Bank of Riga" Oslo'
TOKENS = [(0, 1), (1, 5), (6, 8), (9, 13), (13, 14), (15, 19)]


@pytest.mark.parametrize(
    ("rules", "spans", "reason"),
    [
        (Rules(), [(1, 13, "ORG"), (9, 13, "LOC")], "does not allow overlaps"),
        (Rules(), [(5, 8, "ORG")], "whitespace"),
        (Rules(overlap=True), [(9, 13, "LOC"), (1, 13, "ORG"), (9, 13, "LOC")], "marked twice"),
        (Rules(edge_punctuation=False), [(0, 13, "ORG")], "punctuation"),
        (Rules(merge_adjacent=True), [(9, 14, "LOC"), (15, 19, "LOC")], "merges neighbours"),
        (Rules(snap=True), [(1, 4, "ORG")], "inside a token"),
        (Rules(one_token=True), [(1, 8, "NOUN")], "not one token"),
    ],
)
def test_each_rule_names_itself(rules, spans, reason):
    with pytest.raises(InputError, match=reason):
        rules.check(TEXT, [Span(*span) for span in spans], TOKENS)
