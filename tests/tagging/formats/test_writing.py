import importlib.util
import time
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats import FORMATS, FaultyExport, WriteOptions, format_for, survey, write
from tagging.records import Work
from tagging.schemes import SCHEMES
from tagging.spans import Span, trim
from tagging.text.segmentation import Segmenter
from tests.tagging.formats.samples import exported, quotes, record, records_in, unknown

NO_SPACY = pytest.mark.skipif(not importlib.util.find_spec("spacy"), reason="needs spaCy")
BY_TOKEN = ["conll", "conllu", "huggingface", pytest.param("spacy", marks=NO_SPACY)]
OSLO = record("in Oslo", (3, 7, "LOC"))
BANK = record("Bank of Riga", (0, 12, "ORG"), (8, 12, "LOC"))


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out.conll"


def test_unfinished_documents_are_counted_and_never_all_o(target):
    skipped = record("hard", spans=None, annotations=[Work("a", [], "skipped")])
    text, report = exported(
        [record("new", spans=None), skipped, record("all quiet")], target, "conll"
    )
    assert text == "all\tO\nquiet\tO\n\n"
    assert (report.documents, report.unfinished, report.rejected) == (1, 2, [])


def test_overlaps_reject_their_record_or_leave_the_longest(target):
    text, report = exported([OSLO, BANK], target, "conll")
    [rejected] = report.rejected
    assert "Riga" not in text
    assert (rejected.id, rejected.position) == ("document 2 (“Bank of Riga”)", 1)
    assert "“Bank of Riga” (0–12, ORG) overlaps “Riga” (8–12, LOC)" in rejected.reason
    text, report = exported([BANK], target, "conll", overlaps="longest")
    assert text == "Bank\tB-ORG\nof\tI-ORG\nRiga\tI-ORG\n\n"
    assert report.adjusted[0].reason.startswith("Left out “Riga”")


@pytest.mark.parametrize("format", ["jsonl", "csv", "doccano", "labelstudio", "brat"])
def test_a_format_that_holds_overlaps_rejects_them_only_when_asked(format):
    assert survey([OSLO, BANK], WriteOptions(format)).spans == 3
    report = survey([OSLO, BANK], WriteOptions(format, overlaps="reject"))
    assert (report.spans, "do not reject overlaps" in report.rejected[0].reason) == (1, True)


def test_a_span_stays_if_it_overlaps_only_one_that_was_left_out(target):
    chain = record("aaaa b cc d", (0, 6, "X"), (5, 9, "Y"), (7, 11, "Z"))
    exported([chain], target, "conll", overlaps="longest")
    assert quotes(records_in(target)[0]) == [("aaaa b", "X"), ("cc d", "Z")]


def test_an_unknown_is_rejected_masked_or_leaves_with_its_sentence(target):
    source = record("Oslo\nJava Bo\nRiga", (0, 4, "L"), unknown(5, 9), (10, 12, "P"), (13, 17, "L"))
    assert exported([source], target, "conll")[1].documents == 0
    assert "Java\t_\nBo\tB-P\n" in exported([source], target, "conll", unknown="mask")[0]
    text, report = exported([source], target, "conll", unknown="drop-sentence")
    assert text == "-DOCSTART-\tO\n\nOslo\tB-L\n\nRiga\tB-L\n\n"
    assert report.spans == 2
    assert "1 of 3 sentences" in report.adjusted[0].reason


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_format_that_holds_unknowns_rejects_them_when_asked(format):
    untagged = record("Go on", (0, 2, "VERB"), token_tags=True)
    sources = [OSLO, record("Java", unknown(0, 4)), untagged]
    assert survey(sources, WriteOptions(format)).documents == 3
    report = survey(sources, WriteOptions(format, unknown="reject"))
    assert (report.documents, [each.position for each in report.rejected]) == (1, [1, 2])


@pytest.mark.parametrize("format", BY_TOKEN)
def test_a_label_that_was_never_asked_is_not_o(format):
    [rejected] = survey([replace(OSLO, unasked=("DRUG",))], WriteOptions(format)).rejected
    assert "DRUG" in rejected.reason


def test_what_has_no_place_is_counted_and_a_survey_says_the_same(target):
    span = Span(3, 7, "LOC", value="NO", comment="sure")
    sources = [record("in Oslo", span, group="g", annotations=[Work("a", [span])]), BANK]
    _, report = exported(sources, target, "conll")
    assert report.lost == {"values": 1, "comments": 1, "annotations": 1, "groups": 1}
    assert survey(sources, WriteOptions("conll")) == report


@pytest.mark.parametrize("format", ["jsonl", *BY_TOKEN])
@pytest.mark.parametrize(
    "fault",
    [
        {"spans": []},
        {"spans": [Span(0, 7, "LOC")]},
        {"spans": [Span(3, 7, "X")]},
        {"text": "in Riga"},
    ],
)
def test_a_faulty_writer_is_caught_and_nothing_is_published(tmp_path, monkeypatch, format, fault):
    writer = FORMATS[format].module.Writer
    encode = writer.encode
    monkeypatch.setattr(
        writer, "encode", lambda self, r, notes: encode(self, replace(r, **fault), notes)
    )
    earlier = tmp_path / "out.zip"
    earlier.write_text("earlier")
    with pytest.raises(FaultyExport, match="in Oslo"):
        write([OSLO], earlier, WriteOptions(format))
    assert list(tmp_path.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize("format", ["jsonl", *BY_TOKEN])
def test_the_same_records_give_the_same_bytes_on_another_day(tmp_path, monkeypatch, format):
    write([OSLO], tmp_path / "a.zip", WriteOptions(format))
    monkeypatch.setattr(time, "time", lambda: 2e9)
    write([OSLO], tmp_path / "b.zip", WriteOptions(format))
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()


@pytest.mark.parametrize("format", ["conll", "huggingface"])
def test_a_folder_with_files_in_it_is_never_replaced(tmp_path, format):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="Name a"):
        write([OSLO], tmp_path, WriteOptions(format))
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.parametrize(
    "options",
    [
        {"format": "pdf"},
        {"format": "text"},
        {"format": "conll", "scheme": "xyz"},
        {"format": "conll", "overlaps": "first"},
        {"format": "jsonl", "scheme": "bioes"},
        {"format": "brat", "unknown": "mask"},
        {"format": "spacy", "unknown": "drop-sentence"},
        {"format": "brat", "tokenizer": "gpt2"},
        {"format": "huggingface", "subwords": "propagate"},
    ],
)
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError):
        WriteOptions(**options)


def test_the_extension_picks_the_format():
    assert [format_for(name) for name in ("-", "a.JSONL", "a.conllu")] == [
        "conll",
        "jsonl",
        "conllu",
    ]
    with pytest.raises(InputError, match="--format"):
        format_for("a.zip")


@st.composite
def any_record(draw):
    awkward = [
        "a",
        "Bo",
        " ",
        "\r\n",
        "\t",
        "\xa0",
        "\u2028",
        "\x1c",
        "\ufeff",
        "\u200b",
        "e\u0301",
    ]
    awkward += ["😀", "東", "#", "# text = ", "-DOCSTART-", "_", ". ", "¨", "|", "{"]
    anything = st.characters(codec="utf-8", exclude_characters="\0")
    text = "".join(draw(st.lists(st.sampled_from(awkward) | anything, max_size=20))) + "z"
    edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=8)))
    labels = st.sampled_from(["A", "B-b", "c c", ""])
    spans = [trim(text, Span(a, b, label)) for a, b in pairwise(edges) if (label := draw(labels))]
    segmenter = Segmenter(
        draw(st.sampled_from([(), ("nfkc",)])), draw(st.sampled_from(["words", "whitespace"]))
    )
    return segmenter.record(record(text, *filter(None, spans), tokens=None, sentences=None))


@pytest.mark.parametrize("format", ["jsonl", *BY_TOKEN])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(any_record(), st.sampled_from(sorted(set(SCHEMES) - {"io"})))
def test_spans_survive_any_text(tmp_path, format, source, scheme):
    path = tmp_path / f"out{FORMATS[format].extension}"
    report = write(
        [source], path, WriteOptions(format, scheme if FORMATS[format].schemes else "bio")
    )
    assert report.rejected == []
    found = records_in(path)
    if format in ("jsonl", "spacy"):
        assert [(each.text, each.spans) for each in found] == [(source.text, source.spans)]
        return
    back = [quote for each in found for quote in quotes(each)]
    assert [label for _, label in back] == [span.label for span in source.spans]
    if not source.forms and not report.adjusted:
        assert [letters(quote) for quote, _ in back] == [letters(q) for q, _ in quotes(source)]


def letters(quote):
    """What is left of a quote whichever way its tokens are spaced."""
    return [each for each in quote if each.isalnum()]
