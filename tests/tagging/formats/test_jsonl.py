import json

import pytest

from tagging.records import Record, Ruling, Work
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import counts, exported, read_all, records_in, saved, unknown

OSLO = Span(3, 7, "LOC")


@pytest.fixture
def file(tmp_path):
    return lambda content, name="a.jsonl": saved(tmp_path / name, content)


def test_write_then_read_is_the_identity(tmp_path):
    full = Span(3, 7, "LOC", value=0, attributes={"capital": True}, comment="?", confidence=0.5)
    sources = [
        Record(text="  untouched\r\n\u2028 Łódź 東京 😀 "),
        Record(text="no entities", spans=[], suggestions=[]),
        Record(
            id="007",
            text="in Oslo",
            group="claim-9",
            time="2026-06-18",
            split="held",
            meta={"a": [1, None, {"b": "\\u0000"}]},
            tokens=[(0, 2), (3, 7)],
            sentences=[(0, 7)],
            forms=["in", "oslo"],
            spans=[unknown(0, 2), full, Span(3, 5, "X", value_unknown=True)],
            unasked=("DRUG",),
            derived=True,
            wanted=2,
            annotations=[Work("a", [unknown(3, 7)], seconds=2.5), Work("b", [], "skipped", "hard")],
            decisions=[Ruling(3, 7, [], weighed=[OSLO], by="c")],
            suggestions=[Span(3, 7, "LOC", origin="crf-1")],
        ),
    ]
    text, report = exported(sources, tmp_path / "a.jsonl", "jsonl")
    assert len(text.splitlines()) == 3
    assert (report.documents, report.unfinished, report.lost) == (3, 0, {})
    assert records_in(tmp_path / "a.jsonl") == sources


def test_bad_lines_are_listed_and_good_ones_go_in(file):
    lines = [
        '{"text": "in Oslo", "spans": [{"start": 3, "end": 7, "label": "LOC"}]}',
        '{"text": "cut',
        '{"text": "abc", "spans": [{"start": 2, "end": 2, "label": "X"}]}',
        "",
        '{"text": "ok"}',
    ]
    entries, rejections = read_all(file("\n".join(lines)))
    assert [(entry.line, entry.record.spans) for entry in entries] == [(1, [OSLO]), (5, None)]
    assert [each.line for each in rejections] == [2, 3]
    assert "not valid JSON" in rejections[0].reason
    assert "empty or reversed" in rejections[1].reason


@pytest.mark.parametrize(
    "line",
    [
        '\ufeff{"id": "7", "text": "in Oslo"}\r\n\r\n',
        '{"ID": 7, "Text": "in Oslo"}',
        '{"id": 7.0, "text": "in Oslo", "spans": null, "group": NaN, "time": "", "meta": null}',
        '[\n {"id": 7,\n  "text": "in Oslo"}\n]\n',
        '{\n "id": 7,\n "text": "in Oslo"\n}',
    ],
)
def test_ordinary_ways_to_save_give_the_same_record(file, line):
    assert records_in(file(line)) == [Record(id="7", text="in Oslo")]


def test_an_array_longer_than_a_block_has_the_right_lines(file):
    items = [{"text": f"{n} " + "x" * 5000} for n in range(500)]
    entries, _ = read_all(file(json.dumps(items, indent=1), "a.json"))
    assert [entry.record.text for entry in entries] == [item["text"] for item in items]
    assert [entry.line for entry in entries] == list(range(2, 1502, 3))


@pytest.mark.parametrize("content", ['[{"text": "a"},\n{"text": "b', '[{"text": "a"},\n'])
def test_an_array_that_is_cut_short_says_so(file, content):
    [_], [rejection] = read_all(file(content, "a.json"))
    assert rejection.line == 2


def test_unknown_keys_are_kept_and_counted(file):
    span = {"start": 3, "end": 7, "label": "LOC", "kb": "Q585"}
    item = {"text": "in Oslo", "source": "phone", "meta": {"source": "x"}, "spans": [span]}
    [entry], _ = read_all(file(json.dumps(item)))
    assert entry.record.spans == [OSLO]
    assert entry.record.meta == {"source": "x", "source_": "phone", "other_keys": [span]}
    assert sum(entry.kept.values()) == 2


def test_keys_can_be_picked(file):
    path = file('{"body": "in Oslo", "text": "title", "claim": 9}')
    [found] = records_in(path, columns={"text": "body", "group": "claim"})
    assert (found.text, found.group, found.meta) == ("in Oslo", "9", {"original_text": "title"})


def test_a_quote_that_differs_rejects_the_record(file):
    line = (
        '{"text": "😀 Mira left", "spans": [{"start": 3, "end": 7, "label": "P", "text": "Mira"}]}'
    )
    assert "quotes “Mira”" in read_all(file(line))[1][0].reason


def test_the_crowd_corpus_has_its_published_counts():
    assert counts(records_in(corpus("crowd-ner/gold.jsonl"))) == (199, 0, 39025, 4957)
    works = [w for r in records_in(corpus("crowd-ner/annotations.jsonl")) for w in r.annotations]
    assert (len(works), sum(len(work.spans) for work in works)) == (983, 18305)
