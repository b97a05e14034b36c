import csv
import json
from collections import Counter

import pytest

from tagging.records import Work
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import (
    exported,
    quotes,
    read_all,
    record,
    records_in,
    saved,
    unknown,
)


def result(start, end, quote, *labels, **more):
    value = {"start": start, "end": end, "text": quote, "labels": list(labels)}
    return {"type": "labels", "value": value, **more}


def task(text, *results, **more):
    return {"data": {"text": text}, "annotations": [{"result": list(results)}], **more}


def file_of(folder, *tasks):
    return saved(folder / "a.json", "[\n" + ",\n".join(map(json.dumps, tasks)) + "\n]")


def test_annotators_cancellations_and_predictions(tmp_path):
    java = result(0, 4, "Java", "LOC")
    annotations = [
        {"completed_by": 2, "result": [java], "lead_time": 3.5, "updated_at": "2026-02"},
        {"completed_by": 2, "result": [], "updated_at": "2026-01"},
        {"completed_by": {"id": 3, "email": "b@example.org"}, "was_cancelled": True},
        {"completed_by": 4, "result": [result(0, 4, "Java")]},
    ]
    predictions = [{"model_version": "m1", "result": [java | {"score": 0.5}]}]
    item = task("Java rocks", id=9, annotations=annotations, predictions=predictions)
    (entry,), _ = read_all(file_of(tmp_path, item))
    assert (entry.record.id, entry.record.spans, entry.line) == ("9", None, 2)
    assert entry.record.annotations == [
        Work("2", [Span(0, 4, "LOC")], seconds=3.5),
        Work("b@example.org", [], "skipped"),
        Work("4", [unknown(0, 4)]),
    ]
    assert entry.record.suggestions == [Span(0, 4, "LOC", origin="m1", confidence=0.5)]
    assert entry.kept == {"earlier annotations": 1}


@pytest.mark.parametrize(
    ("text", "start", "end", "quote", "noted"),
    [
        ("😀 Ada Berg!", 2, 10, "Ada Berg", ""),
        ("😀 Ada Berg!", 3, 11, "Ada Berg", "UTF-16"),
        ("a\r\nAda Berg!", 2, 10, "Ada Berg", "CRLF"),
        ("Ada\nBerg!", 0, 8, "Ada\\nBerg", ""),
        ("Ada Berg !", 0, 8, "Ada Berg ", "whitespace"),
    ],
)
def test_a_quote_decides_how_offsets_count(tmp_path, text, start, end, quote, noted):
    (entry,), _ = read_all(file_of(tmp_path, task(text, result(start, end, quote, "PER"))))
    assert quotes(entry.record)[0][0].split() == ["Ada", "Berg"]
    assert noted in entry.notes[0] if noted else entry.notes == []


def test_a_wrong_quote_or_offset_rejects_its_task_alone(tmp_path):
    marks = [(7, "Riga"), (9, "Oslo"), (7, "Oslo")]
    tasks = [task("in Oslo", result(3, end, quote, "LOC")) for end, quote in marks]
    entries, rejections = read_all(file_of(tmp_path, *tasks))
    assert [entry.line for entry in entries] == [4]
    assert [rejection.line for rejection in rejections] == [2, 3]
    assert "quotes “Riga”, but the text there is “Oslo”" in rejections[0].reason
    assert "past the text" in rejections[1].reason


def test_the_quotes_tell_which_field_was_marked(tmp_path):
    data = {"text": "A title", "body": "in Oslo"}
    tasks = [task("", result(3, 7, "Oslo", "LOC"), data=data), {"data": data}]
    marked, untouched = records_in(file_of(tmp_path, *tasks))
    assert quotes(marked) == [("Oslo", "LOC")]
    assert (untouched.text, untouched.spans) == ("in Oslo", None)
    assert untouched.meta == {"original_text": "A title"}


def test_rows_of_json_min_share_their_task(tmp_path):
    marks = [result(0, 4, "Java", "LOC")["value"]]
    rows = [
        {"id": 1, "text": "Java", "ner": marks, "annotator": 1, "annotation_id": 5},
        {"id": 1, "text": "Java", "annotator": 2, "annotation_id": 6},
        {"id": 2, "text": "Riga", "annotator": "", "annotation_id": ""},
    ]
    assert [(each.id, each.annotations) for each in records_in(file_of(tmp_path, *rows))] == [
        ("1", [Work("1", [Span(0, 4, "LOC")])]),
        ("1", [Work("2", [])]),
        ("2", []),
    ]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
def test_its_spreadsheets_give_the_spans_and_a_cut_cell_is_no_empty_work(tmp_path, name, delimiter):
    marks = json.dumps([result(0, 4, "Java", "LOC")["value"]])
    with (tmp_path / name).open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [
                ["annotation_id", "annotator", "id", "label", "lead_time", "text"],
                [5, 1, 1, marks, 2.5, "Java,\nyes"],
                [6, 2, 1, "", "", "Java,\nyes"],
                [7, 1, 2, marks[:20], 1, "Java"],
            ]
        )
    entries, (rejection,) = read_all(tmp_path / name)
    assert [(each.record.id, each.record.annotations) for each in entries] == [
        ("1", [Work("1", [Span(0, 4, "LOC")], seconds=2.5)]),
        ("1", [Work("2", [])]),
    ]
    assert (rejection.line, "“label” is not JSON" in rejection.reason) == (6, True)


def sheet_of(folder, *rows):
    """As Label Studio writes it: every key is a column, sorted, and all but numbers is quoted."""
    names = sorted({"annotation_id", "annotator", "lead_time"}.union(*rows))
    with (folder / "a.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, names, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        writer.writerows(rows)
    return folder / "a.csv"


def row(id, annotator="1", **more):
    marks = json.dumps([{"score": 0.5} | result(0, 4, "Java", "LOC")["value"]])
    return {"id": id, "text": "Java", "label": marks, "annotator": annotator, **more}


def test_a_spreadsheet_is_known_however_late_its_first_region_comes(tmp_path):
    untouched = [{"id": number, "text": "wait " * 200} for number in range(1, 301)]
    *_, last = records_in(sheet_of(tmp_path, *untouched, row(301)))
    assert last.annotations == [Work("1", [Span(0, 4, "LOC")])]


@pytest.mark.parametrize("above", ["", "sep=,\n", "Work of June\n\n"])
def test_a_spreadsheet_whose_heading_was_edited_still_gives_its_spans(tmp_path, above):
    path = sheet_of(tmp_path, row(1))
    heading, rest = path.read_text().split("\n", 1)
    (entry,), passed = read_all(saved(path, f"{above}{heading.replace('_', ' ').title()}\n{rest}"))
    assert (entry.record.id, entry.record.annotations) == ("1", [Work("1", [Span(0, 4, "LOC")])])
    assert [(each.line, "above" in each.reason) for each in passed] == [(1, True)] * bool(above)


def test_a_spreadsheet_without_regions_is_work_only_if_the_format_is_named(tmp_path):
    path = sheet_of(tmp_path, row(1, label="", annotation_id=5))
    assert records_in(path)[0].annotations == []
    assert records_in(path, format="labelstudio")[0].annotations == [Work("1", [])]


def test_a_spreadsheet_gives_the_ids_metadata_and_gold_that_the_json_does(tmp_path):
    rows = row(1, goldspan_id="d", meta='{"a":1}'), row(2, annotator="None")
    returned, orphaned = records_in(sheet_of(tmp_path, *rows))
    assert (returned.id, returned.meta) == ("d", {"a": 1})
    assert (orphaned.id, quotes(orphaned), orphaned.annotations) == ("2", [("Java", "LOC")], [])


def test_an_export_keeps_gold_and_each_annotator_apart(tmp_path):
    works = [
        Work("a@example.org", [Span(2, 6, "LOC", comment="an island")], seconds=2.0),
        Work("bo", [unknown(2, 6)]),
        Work("cy", [], "skipped"),
    ]
    draft = Work("di", [Span(2, 6, "ORG")], "draft")
    source = record("😀 Java", (2, 6, "MISC"), id="d", annotations=[*works, draft])
    text, report = exported([source], tmp_path / "a.json", "labelstudio")
    gold, first, second, _ = json.loads(text)[0]["annotations"]
    assert gold["result"][0]["value"] == {"start": 2, "end": 6, "text": "Java", "labels": ["MISC"]}
    assert first["completed_by"] == {"email": "a@example.org"}
    assert "completed_by" not in second
    assert [remark.reason.split()[0] for remark in report.adjusted] == ["Wrote", "Left"]
    (back,) = records_in(tmp_path / "a.json")
    assert (back.id, back.spans, back.annotations) == ("d", source.spans, works)


@pytest.mark.parametrize(
    ("name", "tasks", "annotations", "spans", "kept"),
    [
        ("LEOKA_team_1", 130, 389, 3_260, {"taxonomy results": 383}),
        ("biographynet_full", 2, 2, 13, {"relations": 7}),
        ("biographynet_min", 2, 2, 34, {}),
    ],
)
def test_the_real_exports(name, tasks, annotations, spans, kept):
    entries, rejections = read_all(corpus(f"export-labelstudio/{name}.json"))
    works = [work for entry in entries for work in entry.record.annotations]
    repeats = sum("it is repeated" in note for entry in entries for note in entry.notes)
    assert (len(entries), len(works), rejections) == (tasks, annotations, [])
    assert sum(len(work.spans) for work in works) + repeats == spans
    assert sum((Counter(entry.kept) for entry in entries), Counter()).items() >= kept.items()
