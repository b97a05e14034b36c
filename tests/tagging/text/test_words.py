import pytest

from benchmarks.tokenization import accuracy, treebank
from tagging.text.segmentation import Segmenter
from tests.corpora import corpus


def words(text, **settings):
    return [text[start:end] for start, end in Segmenter(settings=settings).segment(text).tokens]


@pytest.mark.parametrize(
    "marked",
    [
        "Policy ZX-47 lapses 18 June|, for $|2,450.00|.",
        "CLM-2026-A7|, COVID-19|-|related|, 2026-CV-0142 and E11.9",
        "Dr. J. Smith of the U.S. saw No. 5 at 8|a.m. and said no|.",
        "Take vitamin D|. It helps",
        "I|'m sure Jo|’s O'Neill ca|n't and can|not|; DO|N'T",
        "5|mg on the 5th|, 10|-|15|% in the 1990s at 10:30|pm on 2026-06-18 or 6/18/26",
        "(|https://a.org/x_(y)?q=1|)|, www.a.no|. jo.b+c@mail.a.org|; a.pdf|.",
        "@bo #Oslo AT&T e-mail well|-|known snake_case :) ... ?! --",
        "hi|👩\u200d💻|👍🏽|🇳🇴|🇱🇻|❤\ufe0f|1\ufe0f\u20e3",
        "東|京|タワー|へ|。|OK|で|す",
        'नमस्ते दुनिया|। 한국어 שָׁלוֹם צה"ל می\u200cروم|، น้ำ|ดี',
        "co\xadop|<|b|>|&|amp|;",
    ],
)
def test_words_end_at_spaces_and_at_the_bars(marked):
    assert words(marked.replace("|", "")) == marked.replace("|", " ").split()


def test_a_projects_abbreviations_keep_their_stop_in_any_case():
    text = "Insd. clmt. q.i.d.x. c++."
    assert words(text)[:2] == ["Insd", "."]
    assert words(text, abbreviations=["insd.", "Clmt", "q.i.d.x.", "c++."]) == text.split()


def test_token_f1_on_raw_web_text():
    documents = treebank(corpus("ud-en-ewt/en_ewt-ud-test.conllu"))
    assert accuracy(Segmenter().segment, documents)[0] >= 98
