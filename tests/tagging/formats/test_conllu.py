import conllu
import pytest
from msgspec.structs import replace

from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import (
    counts,
    exported,
    quotes,
    read_all,
    record,
    records_in,
    saved,
)


def rows(*lines):
    """Lines of ID, FORM, UPOS and perhaps MISC, filled to ten columns."""
    cells = ([*line.split(), "_"] for line in lines)
    return "".join("\t".join([a, b, "_", c, *"_____", d]) + "\n" for a, b, c, d, *_ in cells) + "\n"


CONTRACTED = "# text = im Haus.\n" + rows(
    "1-2 im _", "1 in ADP", "2 dem DET", "3 Haus NOUN SpaceAfter=No", "3.1 ist AUX", "4 . PUNCT"
)


@pytest.mark.parametrize("name", ["a.conllu", "a.conll", "a.txt", "a.tsv"])
def test_a_gap_is_no_label(tmp_path, name):
    [found] = records_in(saved(tmp_path / name, rows("1 Go VERB", "2 on _")))
    assert (found.text, found.spans, found.token_tags) == ("Go on", [Span(0, 2, "VERB")], True)


def test_words_that_are_not_in_the_raw_text_are_spelled_out_and_written_as_they_came(tmp_path):
    [entry], _ = read_all(saved(tmp_path / "a.conllu", CONTRACTED))
    assert entry.record.text == "in dem Haus."
    assert quotes(entry.record) == [("in", "ADP"), ("dem", "DET"), ("Haus", "NOUN"), (".", "PUNCT")]
    assert "multiword" in entry.notes[0]
    assert (entry.kept["multiword tokens"], entry.kept["empty nodes"]) == (1, 1)
    corrected = replace(entry.record, spans=[Span(0, 2, "X"), *entry.record.spans[2:]])
    text, _ = exported([corrected], tmp_path / "b.conllu", "conllu")
    assert text == CONTRACTED.replace("ADP", "X").replace("DET", "_")


def test_changed_words_lose_their_other_columns_and_say_so(tmp_path):
    [found] = records_in(saved(tmp_path / "a.conllu", CONTRACTED))
    joined = replace(found, tokens=[(0, 2), (3, 6), (7, 12)], spans=found.spans[:2])
    text, report = exported([joined], tmp_path / "b.conllu", "conllu")
    assert text == "# text = in dem Haus.\n" + rows("1 in ADP", "2 dem DET", "3 Haus. _")
    assert "other columns of 1 of 1" in report.adjusted[-1].reason


def test_a_bad_line_is_named(tmp_path):
    path = saved(tmp_path / "a.conllu", rows("1 Go VERB") + "1\tStop\n\n" + rows("1 On ADP"))
    entries, [rejection] = read_all(path)
    assert (len(entries), rejection.line) == (2, 3)


def test_entities_go_in_misc_and_come_back(tmp_path):
    sources = [record("Hi"), record("Ada Berg, hi\nOslo", (0, 8, "PER"), (13, 17, "LOC"), id="n1")]
    text, _ = exported(sources, tmp_path / "a.conllu", "conllu")
    tags = [[word["misc"]["NE"] for word in sentence] for sentence in conllu.parse(text)]
    assert tags == [["O"], ["B-PER", "I-PER", "O", "O"], ["B-LOC"]]
    back = records_in(tmp_path / "a.conllu")
    assert [(r.id, r.text, r.spans) for r in back] == [(r.id, r.text, r.spans) for r in sources]


def test_the_tag_column_can_be_picked_and_is_written_back_there(tmp_path):
    content = "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n"
    [found] = records_in(saved(tmp_path / "a.conllu", content), columns={"tag": "xpos"})
    assert quotes(found) == [("Go", "VB")]
    assert exported([found], tmp_path / "b.conllu", "conllu")[0] == content


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ud-en-ewt/en_ewt-ud-dev.conllu", (318, 2001, 25147, 25147)),
        ("ud-en-ewt/en_ewt-ud-test.conllu", (316, 2077, 25094, 25094)),
        ("multilingual/he_iahltwiki-ud-test.conllu", (7, 393, 10734, 10734)),
        ("multilingual/ar_pud-ud-test.conllu", (397, 1000, 20747, 20747)),
    ],
)
def test_treebanks_have_their_counts_and_come_back_byte_for_byte(tmp_path, name, expected):
    sources = records_in(corpus(name))
    assert counts(sources) == expected
    text, report = exported(sources, tmp_path / "a.conllu", "conllu")
    assert text == corpus(name).read_bytes().decode()
    assert (report.lost, report.adjusted) == ({}, [])


def test_words_and_tags_are_those_that_the_conllu_library_finds():
    path = corpus("multilingual/he_iahltwiki-ud-test.conllu")
    words = [word for sentence in conllu.parse(path.read_text("utf-8")) for word in sentence]
    expected = [(word["form"], word["upos"]) for word in words if isinstance(word["id"], int)]
    assert [quote for source in records_in(path) for quote in quotes(source)] == expected
