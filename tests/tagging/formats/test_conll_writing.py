import pytest
from seqscore.conll import LineSpec, ingest_conll_file

from tagging.schemes import SCHEMES
from tests.corpora import corpus
from tests.tagging.formats.samples import exported, quotes, record, records_in, unknown


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out.conll"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            record("Rene\u0301. Oslo", (0, 5, "PER"), (7, 11, "LOC")),
            "Rene\u0301/B-PER ./O Oslo/B-LOC",
        ),
        (record("ref4471x ok", (3, 7, "ID")), "ref/O 4471/B-ID x/O ok/O"),
        (record('"Oslo", then', (1, 5, "LOC")), '"/O Oslo/B-LOC ",/O then/O'),
        (record("我去北京了", (2, 4, "LOC")), "我去/O 北京/B-LOC 了/O"),
        (record("Oslo Riga", (0, 4, "LOC"), (5, 9, "LOC")), "Oslo/B-LOC Riga/B-LOC"),
        (record("Ada\nBerg\tleft", (0, 8, "PER")), "Ada/B-PER Berg/I-PER left/O"),
        (record("Port Vila", (0, 9, "HARBOUR")), "Port/B-HARBOUR Vila/I-HARBOUR"),
        (record("Go on", (0, 2, "VERB"), (3, 5, "ADP"), token_tags=True), "Go/VERB on/ADP"),
        (record("OK", forms=["ok"]), "ok/O"),
    ],
)
def test_the_exact_lines(target, source, expected):
    text, _ = exported([source], target, "conll")
    assert text == expected.replace(" ", "\n").replace("/", "\t") + "\n\n"


def test_a_label_with_a_space_comes_back(target):
    exported([record("a nurse", (2, 7, "Job title"))], target, "conll")
    assert quotes(records_in(target)[0]) == [("nurse", "Job title")]


def test_every_document_is_marked_unless_all_are_one_sentence(target):
    assert exported([record("a"), record("b")], target, "conll")[0] == "a\tO\n\nb\tO\n\n"
    text, _ = exported([record("a"), record("b"), record("c\nd"), record("e")], target, "conll")
    assert text.split("-DOCSTART-\tO\n\n") == [
        "",
        "a\tO\n\n",
        "b\tO\n\n",
        "c\tO\n\nd\tO\n\n",
        "e\tO\n\n",
    ]
    assert [path.name for path in target.parent.iterdir()] == ["out.conll"]


def test_tokens_that_would_break_the_file_are_changed_and_listed(target):
    tokens = [(0, 10), (11, 19), (20, 23), (24, 25)]
    source = record("-DOCSTART- New York a\tb #", (11, 19, "LOC"), tokens=tokens)
    text, report = exported([source], target, "conll")
    assert text == "\\-DOCSTART-\tO\nNew\tB-LOC\nYork\tI-LOC\na\tO\nb\tO\n#\tO\n\n"
    assert len(report.adjusted) == 3
    assert quotes(records_in(target)[0]) == [("New York", "LOC")]


def test_a_mark_that_a_span_cuts_out_of_a_token_is_no_mark(target):
    exported([record("x-DOCSTART-", (1, 11, "A"))], target, "conll")
    assert quotes(records_in(target)[0]) == [("\\-DOCSTART-", "A")]


def test_a_tagged_word_with_a_space_stays_one_token(target):
    source = record("10 000", (0, 6, "NUM"), tokens=[(0, 6)], token_tags=True)
    assert exported([source], target, "conll")[0] == "10_000\tNUM\n\n"


def test_io_rejects_adjacent_spans_but_not_across_a_sentence_break(target):
    spans = (0, 4, "LOC"), (5, 9, "LOC")
    sources = [record("Oslo Riga", *spans, id="one"), record("Oslo\nRiga", *spans)]
    _, report = exported(sources, target, "conll", scheme="io")
    assert (report.documents, [each.id for each in report.rejected]) == (1, ["one"])


def test_an_untagged_token_is_unknown(target):
    source = record("Go on", (0, 2, "VERB"), token_tags=True)
    assert "“on”" in exported([source], target, "conll")[1].rejected[0].reason
    assert exported([source], target, "conll", unknown="mask")[0] == "Go\tVERB\non\t_\n\n"


def test_a_mask_is_unknown_again_on_import(target):
    exported([record("Java rocks", unknown(0, 4))], target, "conll", unknown="mask")
    assert records_in(target)[0].spans == [unknown(0, 4)]


@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        *(("wikigold/wikigold.conll.txt", scheme) for scheme in SCHEMES),
        ("wnut17/emerging.dev.conll", "bio"),
        ("ncbi-disease/conll/test.tsv", "bio"),
    ],
)
def test_corpora_keep_every_token_sentence_and_entity_also_in_seqscore(target, name, scheme):
    sources = records_in(corpus(name))
    exported(sources, target, "conll", scheme=scheme)
    assert records_in(target) == sources
    documents = ingest_conll_file(
        target,
        "IOB" if scheme == "iob1" else scheme.upper(),
        "utf-8",
        LineSpec(0, 1),
        ignore_document_boundaries=False,
        allow_comment_lines=False,
    )
    found = [
        (" ".join(sentence.mention_tokens(mention)), mention.type)
        for document in documents
        for sentence in document
        for mention in sentence.mentions
    ]
    assert found == [quote for source in sources for quote in quotes(source)]
