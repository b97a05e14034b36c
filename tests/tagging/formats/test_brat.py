import shutil
from collections import Counter

import pytest

from tagging.formats import WriteOptions, write
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import quotes, read_all, record, records_in, saved, unknown

OSLO = "T1\tLOC 0 4\tOslo\n"


def pair(folder, name, text, ann):
    saved(folder / f"{name}.txt", text)
    return saved(folder / f"{name}.ann", ann)


@pytest.mark.parametrize("given", ["", "a.ann", "a.txt"])
def test_a_pair_is_read_by_its_folder_or_either_file(tmp_path, given):
    pair(tmp_path, "a", "Oslo waits", "\ufeffT1\tLOC 0 4\tOslo\r\n")
    (found,) = records_in(tmp_path / given)
    assert (found.id, found.text, found.spans) == ("a", "Oslo waits", [Span(0, 4, "LOC")])


def test_extensions_may_be_in_capitals(tmp_path):
    saved(tmp_path / "A.TXT", "Oslo waits")
    saved(tmp_path / "A.ANN", OSLO)
    assert [quotes(each) for each in records_in(tmp_path)] == [[("Oslo", "LOC")]]


def test_no_ann_is_not_annotated_and_an_empty_one_is(tmp_path):
    pair(tmp_path, "a", "all quiet", "")
    saved(tmp_path / "b.txt", "untouched")
    saved(tmp_path / "c.ann", OSLO)
    entries, (rejection,) = read_all(tmp_path)
    assert [entry.record.spans for entry in entries] == [[], None]
    assert "put c.txt beside it" in rejection.reason


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("😀 Oslo!", 2),
        ("😀 Oslo!", 3),
        ("a\r\nOslo!", 3),
        ("a\r\nOslo!", 2),
        ("\ufeffOslo!", 0),
        ("\ufeffOslo!", 1),
    ],
)
def test_the_quote_decides_how_offsets_count(tmp_path, text, start):
    (found,) = records_in(pair(tmp_path, "a", text, f"T1\tLOC {start} {start + 4}\tOslo"))
    assert quotes(found) == [("Oslo", "LOC")]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("T2\tLOC 1 5\tOslo", "quotes “Oslo”"),
        ("T2\tLOC 5 11\twaits", "past the text"),
        ("T2\tLOC 2 2\t", "empty"),
        ("T2 LOC 0 4 Oslo", "not a line of brat's"),
    ],
)
def test_a_bad_line_rejects_its_document(tmp_path, line, reason):
    entries, (rejection,) = read_all(pair(tmp_path, "a", "Oslo waits", OSLO + line))
    assert (entries, rejection.file, rejection.line) == ([], "a.ann", 2)
    assert reason in rejection.reason


def test_what_has_a_place_goes_on_its_span_and_the_rest_is_kept(tmp_path):
    lines = [
        "R1\tIn Arg1:T1 Arg2:T2",
        "T1\tPER 0 3;4 8\tAda Berg",
        "T2\tLOC 9 13;18 22\tPort Vila",
        "A1\tNegated T1",
        "A2\tKind T1 Name",
        "A3\tNegated T2",
        "#1\tAnnotatorNotes T1\tA surname?",
    ]
    (entry,), _ = read_all(pair(tmp_path, "a", "Ada\nBerg Port and Vila", "\n".join(lines)))
    attributes = {"Negated": True, "Kind": "Name"}
    assert entry.record.spans == [Span(0, 8, "PER", attributes=attributes, comment="A surname?")]
    assert entry.kept == {"discontinuous spans": 1, "relations": 1, "attributes": 1}
    relation = entry.record.meta["brat"]["relations"][0]
    assert relation["spans"]["T2"] == {"label": "LOC", "pieces": [[9, 13], [18, 22]]}


@pytest.mark.parametrize("layout", ["{}/train/{}", "train/{}/{}"])
@pytest.mark.parametrize("zipped", [False, True])
def test_folders_of_the_same_texts_are_annotators(tmp_path, layout, zipped):
    root = tmp_path / "project"
    for name in ("ann", "bo"):
        pair(root, layout.format(name, "a"), "Oslo waits", OSLO if name == "bo" else "")
        saved(root / f"{layout.format(name, 'b')}.txt", "untouched")
    pair(root, layout.format("bo", "c"), "Oslo too", OSLO)
    if zipped:
        root = root.with_name(shutil.make_archive(root, "zip", root).rpartition("/")[2])
    found = {each.id: each for each in records_in(root)}
    assert {name: [w.annotator for w in each.annotations] for name, each in found.items()} == {
        "train/a": ["ann", "bo"],
        "train/b": [],
        "train/c": ["bo"],
    }
    assert {(each.split, each.spans) for each in found.values()} == {("train", None)}


@pytest.mark.parametrize(
    ("folders", "texts"), [(("test", "train"), ("Oslo", "Oslo")), (("a", "b"), ("Oslo", "Oslo!"))]
)
def test_splits_and_folders_of_other_texts_are_not_annotators(tmp_path, folders, texts):
    for folder, text in zip(folders, texts, strict=True):
        pair(tmp_path / folder, "1", text, OSLO)
    found = records_in(tmp_path)
    assert [(each.id, len(each.spans)) for each in found] == [(f"{f}/1", 1) for f in folders]


def test_an_annotator_with_another_text_is_rejected_alone(tmp_path):
    for name in ("ann", "bo"):
        for document in "abc":
            pair(tmp_path / name, document, "Oslo!" if name + document == "boc" else "Oslo", OSLO)
    entries, (rejection,) = read_all(tmp_path)
    assert [len(entry.record.annotations) for entry in entries] == [2, 2, 1]
    assert rejection.file.endswith("bo/c.ann")


def test_an_export_is_as_brat_writes_it(tmp_path):
    span = Span(2, 11, "PER", attributes={"Kind": "Name", "Note": "two words"}, comment="a\nb")
    report = write([record("😀 Ada\r\nBerg", span, id="a")], tmp_path / "out", WriteOptions("brat"))
    assert (tmp_path / "out/a.txt").read_bytes().decode() == "😀 Ada\r\nBerg"
    assert (tmp_path / "out/a.ann").read_bytes().decode() == (
        "T1\tPER 2 5;7 11\tAda Berg\nA1\tKind T1 Name\n#1\tAnnotatorNotes T1\ta b\n"
    )
    assert "PER\n" in (tmp_path / "out/annotation.conf").read_text()
    assert [remark.reason.split()[0] for remark in report.adjusted] == ["Left", "Wrote"]


def test_an_export_says_what_brat_cannot_express(tmp_path):
    records = [record("a nurse", (2, 7, "Job title")), record("a nurse", unknown(2, 7))]
    report = write(records, tmp_path / "out", WriteOptions("brat"))
    assert report.documents == 0
    assert "Rename the label" in report.rejected[0].reason
    assert "unknown" in report.rejected[1].reason


def test_any_id_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    ids = ["../up", "/root", "a", "A", "a-2", ".hidden", "README", "con", "東" * 255, None, "a"]
    records = [record(f"text {n}", id=name) for n, name in enumerate(ids)]
    write(records, tmp_path / "out", WriteOptions("brat"))
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    found = records_in(tmp_path / "out")
    assert sorted(each.text for each in found) == sorted(each.text for each in records)
    assert len({each.id.lower() for each in found}) == len(ids)


@pytest.mark.parametrize(
    ("name", "documents", "spans", "attributes", "notes", "events", "relations"),
    [("tutorial-news", 13, 119, 11, 4, 23, 8), ("edsnlp", 3, 12, 9, 2, 2, 2)],
)
def test_the_real_collections(name, documents, spans, attributes, notes, events, relations):
    entries, rejections = read_all(corpus(f"brat/{name}"))
    found = [span for entry in entries for span in entry.record.spans or ()]
    kept = sum((Counter(entry.kept) for entry in entries), Counter())
    assert (len(entries), len(found), rejections) == (documents, spans, [])
    assert sum(len(span.attributes or ()) for span in found) + kept["attributes"] == attributes
    assert sum(bool(span.comment) for span in found) + kept["notes"] == notes
    assert (kept["events"], kept["relations"]) == (events, relations)


def test_the_real_project_of_four_annotators():
    found = records_in(corpus("multi-bratiaa/project"))
    spans = Counter(w.annotator for each in found for w in each.annotations for _ in w.spans)
    assert (len(found), spans) == (7, {"Lisa": 404, "Maria": 404, "Max": 358, "Peter": 401})
