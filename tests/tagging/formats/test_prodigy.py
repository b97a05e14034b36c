import pytest

from tagging.records import Work
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import counts, json_lines, quotes, read_all, records_in

JAVA = {"text": "Java rocks", "spans": [{"start": 0, "end": 4, "label": "LOC"}], "answer": "accept"}


def test_the_sessions_of_one_text_share_its_id(tmp_path):
    items = [
        JAVA | {"_annotator_id": "ann", "_session_id": "ner-ann"},
        JAVA | {"text": "Riga rocks", "_session_id": "ann"},
        JAVA | {"_session_id": "bo", "answer": "ignore"},
    ]
    first, other, second = records_in(json_lines(tmp_path / "a.jsonl", *items))
    assert first.id == second.id != other.id
    assert first.annotations == [Work("ann", [Span(0, 4, "LOC")])]
    assert [(work.annotator, work.state) for work in second.annotations] == [("bo", "skipped")]


@pytest.mark.parametrize(
    ("change", "spans", "suggestions"),
    [
        ({}, [Span(0, 4, "LOC")], None),
        ({"spans": None}, [], None),
        ({"answer": "reject"}, None, None),
        ({"answer": "ignore"}, None, None),
        ({"_view_id": "ner"}, None, [Span(0, 4, "LOC")]),
        ({"_view_id": "ner", "answer": "reject"}, None, None),
        ({"_view_id": "choice", "spans": None, "accept": ["news"]}, None, None),
    ],
)
def test_only_an_accepted_full_answer_is_gold(tmp_path, change, spans, suggestions):
    (entry,), _ = read_all(json_lines(tmp_path / "a.jsonl", JAVA | change))
    assert (entry.record.spans, entry.record.suggestions) == (spans, suggestions)
    assert bool(entry.kept) == (spans is suggestions is None)


def test_word_pieces_are_kept_but_not_used(tmp_path):
    tokens = [{"text": "Ja", "start": 0, "end": 2}, {"text": "##va", "start": 2, "end": 4}]
    (found,) = records_in(json_lines(tmp_path / "a.jsonl", JAVA | {"tokens": tokens}))
    assert (found.tokens, quotes(found)) == (None, [("Java", "LOC")])
    assert list(found.meta["prodigy"].values()) == [tokens]


def test_a_text_that_moved_under_its_tokens_is_rejected(tmp_path):
    moved = JAVA | {"text": "> Java rocks", "tokens": [{"text": "Java", "start": 0, "end": 4}]}
    _, (rejection,) = read_all(json_lines(tmp_path / "a.jsonl", moved))
    assert "is “Java”, but the text there is “> Ja”" in rejection.reason


def test_a_wrong_quote_is_rejected(tmp_path):
    wrong = JAVA | {"spans": [{"start": 0, "end": 4, "label": "LOC", "text": "Riga"}]}
    entries, (rejection,) = read_all(json_lines(tmp_path / "a.jsonl", JAVA, wrong))
    assert (len(entries), rejection.line) == (1, 2)
    assert "quotes “Riga”" in rejection.reason


def test_the_real_exports():
    folder = corpus("export-prodigy")
    assert counts(records_in(folder / "drugs_eval.jsonl")) == (500, 0, 22_452, 362)
    fashion = records_in(folder / "fashion_brands_eval.jsonl")
    assert counts(fashion) == (500, 0, 23_114, 238)
    assert all(span.end in dict(each.tokens).values() for each in fashion for span in each.spans)
    _, (rejection,) = read_all(folder / "fashion_brands_patterns.jsonl")
    assert "match patterns" in rejection.reason
