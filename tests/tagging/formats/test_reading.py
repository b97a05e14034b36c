import json
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagging import limits
from tagging.errors import InputError
from tagging.formats import ReadOptions, WriteOptions, read, survey
from tagging.text.segmentation import Segmenter
from tests.tagging.formats.samples import quotes, read_all, records_in, saved

LINE = '{"text": "in Oslo"}\n'
GOOD = {
    "a.conll": "-DOCSTART- O\n\n# text = Ada left\nAda B-PER\nleft O\n\nOslo B-LOC\n",
    "a.iob2": "# newdoc id = a\n1\tAda\tB-PER\t-\n2\tleft\tO\t-\n\n1\tOslo\tB-LOC\t-\n",
    "a.conllu": "# text = im\n1-2\tim" + "\t_" * 8 + "\n1\tin" + "\tX" * 8 + "\n2\tdem" + "\t_" * 8,
    "a.json": '[{"id": 1, "text": "in Oslo", "tokens": [[0, 2], [3, 7]], "spans": [[3, 7, "L"]]}]',
    "a.jsonl": '{"id": 1, "tokens": ["in", "Oslo"], "ner_tags": ["O", "B-LOC"], "sentence": 1}\n',
}
DAMAGE = [
    b"",
    b"\n",
    b"\n\n",
    b"\t",
    b" ",
    b"\r",
    b"#",
    b'"',
    b",",
    b"_",
    b"O",
    b"1",
    b"9-1",
    b"[]",
]
DAMAGE += [b"null", b"\0", b"\xff", b"\\ud83d", *(each.encode() for each in "²\xa0\u2028\ufeff")]


def span(start=3, end=7, label="LOC"):
    return {"start": start, "end": end, "label": label}


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def one(tmp_path, fields, **options):
    return read_all(
        saved(tmp_path / "a.jsonl", json.dumps({"text": "in Oslo"} | fields)), **options
    )


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": []}, "needs a string"),
        ({"text": "a\0"}, "NUL"),
        ({"meta": {"a\0": 1}}, "NUL"),
        ({"text": "a\ud83d"}, "surrogate"),
        ({"meta": {"a": ["\ud83d"]}}, "surrogate"),
        ({"text": "a" * (limits.TEXT_LENGTH + 1)}, "2,000,000"),
        ({"id": "a" * 256}, "255"),
        ({"group": "a" * 256}, "255"),
        ({"spans": [span(label="a" * 101)]}, "100"),
        ({"spans": [span(label="a\tb")]}, "tab"),
        ({"spans": [span(3, 9)]}, "past the text"),
        ({"spans": [span(3.5)]}, "start"),
        ({"spans": [span(label="a\x92b")]}, "control character"),
        ({"suggestions": [span(3, 9)]}, "past the text"),
        ({"unreviewed": [span(3, 9)]}, "past the text"),
        ({"annotations": [{"annotator": "a", "spans": [], "dismissed": [span(3, 9)]}]}, "past the"),
        ({"annotations": [{"annotator": "a", "spans": [span(3, 9)]}]}, "past the text"),
        ({"annotations": [{"annotator": "a" * 151, "spans": []}]}, "150"),
        ({"annotations": [{"annotator": "a", "spans": []}] * 2}, "2 annotations"),
        ({"decisions": [{"start": 3, "end": 9, "spans": []}]}, "off the text"),
        ({"tokens": [[0, 4], [3, 7]]}, "overlaps"),
        ({"tokens": [[0, 8]]}, "past the text"),
        ({"sentences": [[3, 7], [0, 2]]}, "out of order"),
        ({"tokens": [[0, 2], [3, 7]], "sentences": [[0, 4], [4, 7]]}, "cuts a token"),
        ({"tokens": [[0, 2]], "forms": []}, "0 forms"),
        ({"split": "holdout"}, "not a split"),
        ({"time": "03/04/2026"}, "03/04/2026"),
        ({"wanted": 10**12}, "limit"),
        ({"meta": nested(60)}, "nested"),
    ],
)
def test_a_bad_record_is_rejected_with_its_cause(tmp_path, fields, reason):
    [], [rejection] = one(tmp_path, fields)
    assert (rejection.file, rejection.line) == ("a.jsonl", 1)
    assert reason in rejection.reason


def test_json_too_deep_to_parse_rejects_only_its_line(tmp_path):
    [_], [rejection] = read_all(saved(tmp_path / "a.jsonl", LINE + '{"a":' * 100_000))
    assert "nested" in rejection.reason


def test_spans_are_tidied_for_everyone_and_each_change_is_noted(tmp_path):
    spans = [span(2, 8), span()]
    work = [{"annotator": "a1", "spans": spans}]
    fields = {
        "text": "to\u00a0Oslo\u00a0",
        "spans": spans,
        "suggestions": spans,
        "annotations": work,
    }
    [entry], _ = one(tmp_path, fields)
    found = entry.record
    assert quotes(found) == [("Oslo", "LOC")]
    assert found.spans == found.suggestions == found.annotations[0].spans
    assert len(entry.notes) == 6
    assert entry.notes[-1].startswith("a1: Kept “Oslo”")


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([[0, 2], [2, 3], [3, 7]], [(0, 2), (3, 7)]),
        ([[0, 2], [2, 7]], [(0, 2), (3, 7)]),
        ([[0, 2]], None),
        ([], None),
    ],
)
def test_supplied_tokens_lose_their_whitespace_and_never_lose_a_word(tmp_path, tokens, expected):
    [entry], _ = one(tmp_path, {"tokens": tokens})
    assert (entry.record.tokens, len(entry.notes)) == (expected, 1)


def test_a_span_that_parts_a_letter_from_its_accent_is_pointed_out(tmp_path):
    for end, noted in ((8, True), (9, False)):
        [entry], _ = one(tmp_path, {"text": "in Malmo\u0308", "spans": [span(3, end)]})
        assert ("from its accent" in str(entry.notes)) is noted


def test_a_text_file_is_known_by_its_name_however_the_extension_is_cased(tmp_path):
    assert records_in(saved(tmp_path / "NOTE.TXT", "Oslo waits"))[0].id == "NOTE"


def test_splits_and_times_get_one_spelling(tmp_path):
    [entry], _ = one(tmp_path, {"split": " Validation", "time": "03/04/2026"}, day_first=True)
    assert (entry.record.split, entry.record.time) == ("dev", "2026-04-03")


def test_another_encoding_is_named_by_line_and_can_be_given(tmp_path):
    path = saved(tmp_path / "a.conll", b"in\tO\n\nMalm\xf6\tB-LOC\n")
    [], [rejection] = read_all(path)
    assert rejection.line == 3
    assert "Line 3 is not UTF-8" in rejection.reason
    assert records_in(path, encoding="latin-1")[1].text == "Malmö"
    with pytest.raises(InputError, match="no encoding"):
        ReadOptions(encoding="rot13")


def test_nothing_is_taken_from_a_file_with_a_bad_byte_however_late(tmp_path):
    content = LINE.encode() * 20_000 + b'{"text": "\xf6"}\n'
    [], [rejection] = read_all(saved(tmp_path / "a.jsonl", content))
    assert "Line 20001 is not UTF-8" in rejection.reason


@pytest.mark.parametrize("name", ["a.conll", "a.jsonl", "a.txt"])
def test_utf16_is_told_and_can_be_named(tmp_path, name):
    content = LINE if name == "a.jsonl" else "in\tO\nOslo\tB-LOC\n"
    path = saved(tmp_path / name, content.encode("utf-16"))
    assert "looks like UTF-16" in read_all(path)[1][0].reason
    assert records_in(path, encoding="utf-16")[0].text == "in Oslo"
    assert "utf-16" in read_all(saved(path, content), encoding="utf-16")[1][0].reason


@pytest.mark.parametrize(
    "text",
    [
        "  Hi\r\nOslo\n\n",
        "Vitamin B\n",
        "Dear Bo\n\nThanks Ada\n",
        "[sic] he said",
        "I said O\nno\n",
        "Plan B\nPlan C\n\nPlan D\n",
        "Paid 2026\nDue 2027\n\nOwed 5\n",
    ],
)
def test_a_text_file_is_one_document_stored_exactly(tmp_path, text):
    [found] = records_in(saved(tmp_path / "note.txt", text))
    assert (found.id, found.text, found.spans) == ("note", text, None)


def test_lines_can_be_documents(tmp_path):
    found = records_in(saved(tmp_path / "a.txt", " one\r\n\r\ntwo"), format="lines")
    assert [each.text for each in found] == [" one", "two"]


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_or_zip_is_read_in_order_and_nothing_is_skipped_silently(tmp_path, packed):
    members = {
        "n10.txt": "ten",
        "n2.txt": "two",
        "more/a.jsonl": LINE,
        "README.md": "About",
        "annotation.conf": "[entities]",
        "photo.png": "\0",
        "empty.jsonl": "",
        ".DS_Store": "\0",
        "__MACOSX/n2.txt": "\0",
    }
    for name, content in members.items():
        saved(tmp_path / "notes" / name, content)
    path = zipped(tmp_path / "notes.zip", members) if packed else tmp_path / "notes"
    entries, rejections = read_all(path)
    assert [entry.record.text for entry in entries] == ["in Oslo", "two", "ten"]
    assert entries[0].file == f"{path.name}/more/a.jsonl"
    assert "README.md" in entries[0].notes[0]
    assert [each.file.split("/")[1] for each in rejections] == ["empty.jsonl", "photo.png"]


@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.jsonl", "a.json", "a.txt", "a"])
def test_an_empty_file_is_listed(tmp_path, name):
    [], [rejection] = read_all(saved(tmp_path / name, "\n"))
    assert "empty" in rejection.reason or "no documents" in rejection.reason


def test_paths_with_nothing_to_read_are_listed(tmp_path):
    (tmp_path / "empty").mkdir()
    saved(tmp_path / "docs/README", "About")
    paths = [
        tmp_path / "gone",
        tmp_path / "empty",
        tmp_path / "docs",
        saved(tmp_path / "a.zip", "x"),
    ]
    [], rejections = read_all(*paths)
    assert {each.file for each in rejections} == {"gone", "empty", "docs/README", "a.zip"}


def test_a_zip_cannot_reach_outside_or_pass_its_limits(tmp_path, monkeypatch):
    def refusal(members):
        [], [rejection] = read_all(zipped(tmp_path / "a.zip", members))
        return rejection.reason

    monkeypatch.setattr(limits, "UNZIPPED_BYTES", 1000)
    monkeypatch.setattr(limits, "ZIP_ENTRIES", 2)
    assert "outside" in refusal({"../a.txt": "x"})
    assert "unpacks to more" in refusal({"a.txt": "x" * 1001})
    assert "limit of 2 files" in refusal({"a": "", "b": "", "c": ""})
    assert "no name" in refusal({zipfile.ZipInfo(""): "x"})


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_compression_that_can_fill_the_memory_is_not_unpacked(tmp_path, method):
    [], [rejection] = read_all(zipped(tmp_path / "a.zip", {"a.txt": "x"}, method))
    assert "compression is not read" in rejection.reason
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["Oslo"])
    book.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert records_in(zipped(tmp_path / "b.xlsx", parts))[0].text == "Oslo"
    [], [rejection] = read_all(zipped(tmp_path / "b.xlsx", parts, method))
    assert "Save it again as .xlsx" in rejection.reason


@pytest.mark.parametrize("name", GOOD)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 9), st.sampled_from(DAMAGE)), max_size=5)
)
def test_a_damaged_file_never_crashes_and_never_passes_in_silence(tmp_path, name, damages):
    content = GOOD[name].encode()
    for at, length, damage in damages:
        at %= len(content) + 1
        content = content[:at] + damage + content[at + length :]
    entries, rejections = read_all(saved(tmp_path / name, content))
    assert entries or rejections
    assert all(b"\0" not in each.reason.encode() for each in rejections)
    for format in ("jsonl", "conll", "conllu", "huggingface"):
        records = [Segmenter(tokenizer="supplied").record(entry.record) for entry in entries]
        report = survey(records, WriteOptions(format))
        assert report.documents + report.unfinished + len(report.rejected) == len(entries)


def test_progress_rises_to_one_while_a_file_is_read(tmp_path):
    seen = []
    path = saved(tmp_path / "a.jsonl", LINE.replace("Oslo", "Oslo" * 250) * 1000)
    assert sum(1 for _ in read([path], ReadOptions(), seen.append)) == 1000
    assert seen == sorted(seen)
    assert 0 < seen[0] < 0.5
    assert seen[-1] == 1
