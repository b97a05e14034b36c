import json
from collections import Counter

import pytest

from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import (
    exported,
    json_lines,
    quotes,
    read_all,
    record,
    records_in,
    saved,
)


@pytest.mark.parametrize(
    "item",
    [
        {"text": "in Oslo", "label": [[3, 7, "LOC"]], "Comments": []},
        {"text": "in Oslo", "labels": [[3, 7, "LOC"]]},
        {"data": "in Oslo", "label": [[3, 7, "LOC"]]},
        {"Text": "in Oslo", "entities": [{"start_offset": 3, "end_offset": 7, "label": "LOC"}]},
    ],
)
def test_each_form_gives_the_same_record(tmp_path, item):
    (found,) = records_in(json_lines(tmp_path / "a.jsonl", {"id": 7, **item}))
    assert (found.id, found.text, found.meta) == ("7", "in Oslo", {})
    assert found.spans == [Span(3, 7, "LOC")]


@pytest.mark.parametrize(
    ("text", "start", "counting"),
    [
        ("😀 Mira left", 3, "UTF-16 code units"),
        ("😀 Mira left", 2, "code points"),
        ("Hi\r\nthere\r\nMira left", 9, "UTF-16 code units, with CRLF as one"),
        ("👩\u200d💻 Mira left", 2, "grapheme clusters"),
    ],
)
def test_the_counting_is_found_and_named(tmp_path, text, start, counting):
    path = json_lines(tmp_path / "a.jsonl", {"text": text, "label": [[start, start + 4, "PER"]]})
    (entry,), _ = read_all(path)
    assert quotes(entry.record) == [("Mira", "PER")]
    assert entry.notes[0].startswith(f"Read the offsets as {counting}:")


def test_a_later_record_settles_one_that_cannot_tell(tmp_path):
    unclear = {"text": "😀東京大阪へ行く", "label": [[3, 5, "LOC"]]}
    clear = {"text": "😀 Mira left", "label": [[2, 6, "PER"]]}
    (alone,), _ = read_all(json_lines(tmp_path / "a.jsonl", unclear))
    assert quotes(alone.record) == [("京大", "LOC")]
    assert "the spans do not tell" in alone.notes[0]
    for items in ([unclear, clear], [unclear | {"offsets": "code points"}]):
        assert quotes(records_in(json_lines(tmp_path / "a.jsonl", *items))[0]) == [("大阪", "LOC")]


def test_a_record_that_counts_otherwise_than_its_file_is_pointed_out(tmp_path):
    text = "😀 Mira and Anna left"
    theirs = {"text": text, "label": [[3, 7, "PER"], [12, 16, "PER"]]}
    ours = {"text": text, "label": [[2, 6, "PER"], [11, 15, "PER"]]}
    entries, _ = read_all(json_lines(tmp_path / "a.jsonl", theirs, theirs, theirs, ours))
    assert ["Check this" in str(entry.notes) for entry in entries] == [False, False, False, True]


def test_bad_records_are_listed_and_the_others_tidied(tmp_path):
    lines = [
        '\ufeff{"text": "to\u00a0Oslo\u00a0", "label": [[2, 8, "LOC"]]}',
        '{"text": "cut',
        '{"text": "in Oslo", "label": [[2, 2, "LOC"]]}',
        '{"text": "in Oslo", "label": [[3, 9, "LOC"]]}',
        '{"text": "Oslo", "label": [[0, 4, "LOC"], [0, 4, "LOC"]]}',
        '{"text": "see\\n  Ada Berg now", "label": [[3, 15, "PER"]]}',
    ]
    entries, rejections = read_all(saved(tmp_path / "a.jsonl", "\n".join(lines)))
    assert [entry.record.spans for entry in entries] == [
        [Span(3, 7, "LOC")],
        [Span(0, 4, "LOC")],
        [Span(6, 14, "PER")],
    ]
    assert [entry.notes[0].split()[0] for entry in entries] == ["Trimmed", "Kept", "Trimmed"]
    assert [rejection.line for rejection in rejections] == [2, 3, 4]
    assert "past the text" in rejections[2].reason


def test_relations_comments_and_document_labels_are_kept(tmp_path):
    item = {
        "text": "Ada met Bo",
        "entities": [
            {"id": 1, "label": "PER", "start_offset": 0, "end_offset": 3},
            {"id": 2, "label": "PER", "start_offset": 8, "end_offset": 10},
        ],
        "relations": [{"from_id": 1, "to_id": 2, "type": "met"}],
        "cats": ["news"],
        "Comments": ["sure?"],
        "sentences": 1,
    }
    (entry,), _ = read_all(json_lines(tmp_path / "a.jsonl", item))
    (relation,) = entry.record.meta["doccano"]["relations"]
    assert (relation["from"], relation["to"]) == ([0, 3, "PER"], [8, 10, "PER"])
    assert entry.record.meta["original_sentences"] == 1
    assert entry.kept.items() >= {"relations": 1, "document labels": 1, "comments": 1}.items()


def test_a_classified_document_is_not_annotated(tmp_path):
    items = [{"text": "Good", "label": labels, "Comments": []} for labels in (["yes"], [])]
    found = records_in(json_lines(tmp_path / "a.jsonl", *items))
    assert [each.spans for each in found] == [None, None]
    assert found[0].meta == {"doccano": {"document labels": ["yes"]}}


@pytest.mark.parametrize("names", [("ann", "bo"), ("test", "train")])
def test_a_file_for_each_user_gives_annotators(tmp_path, names):
    for name in names:
        json_lines(tmp_path / f"{name}.jsonl", {"id": 1, "text": "Java", "label": [[0, 4, name]]})
    found = [work.annotator for each in records_in(tmp_path) for work in each.annotations]
    assert found == (["ann", "bo"] if "bo" in names else [])


def test_an_export_counts_as_doccano_does(tmp_path):
    source = record("😀 Mira", Span(2, 6, "PER", value="M"), id="d1")
    text, report = exported([source], tmp_path / "a.jsonl", "doccano")
    assert json.loads(text)["label"] == [[3, 7, "PER"]]
    assert report.lost == {"values": 1}


def test_the_real_exports():
    folder = corpus("export-doccano")
    plain = records_in(folder / "setswana-label.jsonl")
    assert (len(plain), sum(len(each.spans) for each in plain)) == (454, 444)

    path = folder / "congress-entities-emoji.jsonl"
    entries, rejections = read_all(path)
    blank = sum(note.startswith("Left out") for entry in entries for note in entry.notes)
    assert (len(entries), rejections) == (447, [])
    assert sum(len(entry.record.spans) for entry in entries) + blank == 18_288
    assert sum((Counter(entry.kept) for entry in entries), Counter()) == {"relations": 9_056}
    for entry, line in zip(entries, path.read_bytes().splitlines(), strict=True):
        item = json.loads(line)
        units = item["text"].encode("utf-16-le")
        marked = [units[2 * e["start_offset"] : 2 * e["end_offset"]] for e in item["entities"]]
        expected = {each.decode("utf-16-le").strip() for each in marked} - {""}
        assert {quote for quote, _ in quotes(entry.record)} == expected
