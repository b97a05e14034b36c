import unicodedata
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.text.normalization import STEPS, normalize
from tests.tagging.text.texts import TEXTS

ORACLES = {
    "nfc": lambda text: unicodedata.normalize("NFC", text),
    "nfkc": lambda text: unicodedata.normalize("NFKC", text),
    "casefold": str.casefold,
}


@settings(max_examples=300)
@given(TEXTS, st.sampled_from(list(ORACLES)))
def test_each_character_leads_back_to_the_source_that_it_came_from(text, step):
    normalized = normalize(text, [step])
    assert normalized.text == ORACLES[step](text)
    sources = normalized.source([(at, at + 1) for at in range(len(normalized.text))])
    done = 0
    pairs = zip(sources, normalized.text, strict=True)
    for (start, end), group in groupby(pairs, key=lambda pair: pair[0]):
        assert start == done
        assert ORACLES[step](text[start:end]) == "".join(character for _, character in group)
        done = end
    assert done == len(text)


@given(TEXTS, TEXTS, st.lists(st.sampled_from(list(STEPS)), max_size=5))
def test_a_word_is_found_again_through_any_steps(before, after, steps):
    before, word = before.replace("#", "") + " ", "#ﬁe\u0301\xadß#"
    normalized = normalize(f"{before}{word} {after}", steps)
    start = normalized.text.index(form := normalize(word, steps).text)
    assert normalized.source([(start, start + len(form))]) == [(len(before), len(before + word))]


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("whitespace", "a \t b\u00a0c \r\n d\n\n\ne", "a b c\nd\n\ne"),
        ("quotes", "“It’s” «x»", '"It\'s" "x"'),
        ("dashes", "a–b—c −1", "a-b-c -1"),
        ("invisible", "\ufeffso\xadft\u200b 👩\u200d💻\n", "soft 👩\u200d💻\n"),
    ],
)
def test_what_each_step_changes(step, text, expected):
    assert normalize(text, [step]).text == expected


def test_steps_run_in_their_order():
    assert normalize("e\xad\u0301", ["invisible", "nfc"]).text == "é"
    assert normalize("e\xad\u0301", ["nfc", "invisible"]).text == "e\u0301"


def test_removed_characters_at_a_ranges_edges_stay_outside_it():
    assert normalize("\u200bab\u200bc\u200b", ["invisible"]).source([(0, 2), (2, 3), (0, 3)]) == [
        (1, 3),
        (4, 5),
        (1, 5),
    ]
