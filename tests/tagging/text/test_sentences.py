import pytest

from benchmarks.tokenization import golden_rules_failed
from tagging.text.segmentation import Segmenter
from tests.corpora import corpus


def sentences(text, **settings):
    return [text[start:end] for start, end in Segmenter(settings=settings).segment(text).sentences]


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Smith prescribed 2.5 mg at 8 a.m. |The patient improved.",
        "She has MS. |She told the rep. |Then Ms. Berg and Dr. He agreed.",
        "Ask J. A. Berg (see fig. 2, e.g. The Map). |It is at Acme Inc. in Oslo.",
        "“Why?” she asked. |“Go!” |He went [...] West.",
        "called back. |no answer. |left a message",
        "It broke.|The file is System.Out now.",
        "Plan\r\n\r\n|rest and fluids",
        "Sent by\n  Ada Berg\n  |Oslo office",
        "Name: Ada Berg\n|Seen by Dr.\nLund\n|- fever\n|- cough",
        "The water came in through the roof above the kitchen on\nMonday and reached Ada\n|End.",
        "The water came in through the roof above the kitchen last\nMonday and reached the hall.",
        "1. Call Ada |2. Pay 4. |Then stop",
        "我去北京了。|「你呢？」|好",
        "यह घर है। |वह नहीं। |네. |هل أنت هنا؟ |نعم",
    ],
)
def test_sentences_start_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [each.strip() for each in marked.split("|")]


def test_a_projects_abbreviation_ends_no_sentence_before_a_name():
    text = "We met Dipl.-Ing. Berg and Insd. Lund."
    assert len(sentences(text)) == 3
    assert sentences(text, abbreviations=["Dipl.-Ing.", "insd"]) == [text]


def test_a_blank_text_has_no_sentences():
    assert sentences("") == sentences(" \n\n ") == []


def test_the_golden_rules():
    failed = golden_rules_failed(Segmenter().segment, corpus("golden-rules/english.jsonl"))
    assert len(failed) <= 4
