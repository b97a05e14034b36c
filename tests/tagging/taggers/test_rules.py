import json
import re

import pytest

from tagging.errors import InputError
from tagging.records import Record
from tagging.taggers import learn, patterns
from tagging.taggers.patterns import read_patterns
from tests.corpora import corpus
from tests.tagging.taggers.notes import MARK, SEGMENTER, marked, note


def uploaded(text, label=""):
    return learn("rules", [], {"patterns": read_patterns(text, label)})


def assert_tags(tagger, expected):
    assert marked(tagger, MARK.sub(r"\1", expected)) == expected


def test_one_document_teaches_the_forms_of_its_ids_dates_and_amounts():
    first = note("Policy [ZX-47|ID] of [18 June|DATE] pays [$1,200|SUM] [next Friday|DATE].")
    assert_tags(
        learn("rules", [first]),
        "On [3 March|DATE] or [next Monday|DATE], [QRB-1150|ID] pays [$80.50|SUM] for 3 doors.",
    )


def test_a_phrase_that_is_mostly_not_marked_is_no_rule():
    gold = [note("[May|PER] met [Bo|PER]"), *[note("May we go"), note("you may go")] * 2]
    assert_tags(learn("rules", gold), "May we see [Bo|PER] and [bo|PER]")


def test_a_term_list_as_people_save_it():
    tagger = uploaded(
        "\ufeffAspirin\r\n\r\n folic acid \r\nUS\tPLACE\rH&M\tSHOP\r\n東京\tPLACE", "DRUG"
    )
    assert_tags(
        tagger,
        "[aspirin|DRUG] and [Folic\nacid|DRUG] for us, not aspirins, at [H & M|SHOP] in the "
        "[US|PLACE] or [東京|PLACE]へ",
    )


def test_a_regular_expression_may_mark_part_of_a_token():
    assert_tags(uploaded(r'{"label": "ID", "regex": "\\d{4} ?|x*?"}'), "ref[4471|ID]y [1234|ID] ok")


@pytest.mark.parametrize(
    "pattern",
    [
        [{"LIKE_NUM": True}, {"LOWER": {"IN": ["mg", "ml"]}}],
        [{"lower": "dr"}, {"IS_PUNCT": True, "OP": "?"}, {"IS_TITLE": True, "OP": "+"}],
        [{"TEXT": {"REGEX": "^g"}}, {"OP": "*"}, {"SHAPE": "dd"}],
        [{"LENGTH": 2, "LOWER": {"NOT_IN": ["mg"]}, "IS_ALPHA": True}],
    ],
)
def test_token_patterns_match_as_in_spacy(pattern):
    spacy = pytest.importorskip("spacy")
    text = "Dr . Ada Berg gave 2.5 MG to dr Bo and 10 ml later"
    document = spacy.tokens.Doc(spacy.blank("en").vocab, words=text.split())
    matcher = spacy.matcher.Matcher(document.vocab)
    matcher.add("X", [pattern])
    expected = spacy.util.filter_spans(matcher(document, as_spans=True))
    record = Record(text=document.text, tokens=[(t.idx, t.idx + len(t)) for t in document])
    (found,) = uploaded(json.dumps({"label": "X", "pattern": pattern})).tag([record])
    assert [(s.start, s.end) for s in found] == [(s.start_char, s.end_char) for s in expected] != []


def test_a_prodigy_pattern_file_finds_each_of_its_brands():
    text = corpus("export-prodigy/fashion_brands_patterns.jsonl").read_text()
    brands = [
        " ".join(token["lower"] for token in json.loads(line)["pattern"]).title()
        for line in text.splitlines()
    ]
    records = [SEGMENTER.record(Record(text=f"I like {brand} a lot")) for brand in brands]
    found = uploaded(text).tag(records)
    assert [
        [record.text[span.start : span.end] for span in spans]
        for record, spans in zip(records, found, strict=True)
    ] == [[brand] for brand in brands]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("aspirin", "has no label"),
        ('{"label": "X", "pattern": [{"POS": "NOUN"}]}', "has no “POS”"),
        ('{"label": "X", "pattern": [{"OP": "!"}]}', "operator “!”"),
        ('{"label": "X", "regex": "(a"}', "not a regular expression"),
        ('{"label": "X", "regex": "((a{999}){999}){999}"}', "repeats over"),
        ('{"label": "X", "regex": "(?a)(?u)a"}', "not a regular expression"),
        ('{"label": "X", "regex": "(?0)a"}', "calls itself"),
        ('{"label": "X", "regex": "(?P<a>(?&a)b)"}', "calls itself"),
        ('{"label": "X"}', "either a “pattern” or a “regex”"),
        ('{"label": "X', "truncated"),
    ],
)
def test_a_bad_pattern_is_named_by_its_line(line, message):
    with pytest.raises(InputError, match=f"Line 2 .*{re.escape(message)}"):
        read_patterns(f"Oslo\tLOC\n{line}")


def test_a_runaway_expression_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(InputError, match="took too long"):
        uploaded('{"label": "X", "regex": "(a|aa)+$"}').tag_text("a" * 60 + "!")
