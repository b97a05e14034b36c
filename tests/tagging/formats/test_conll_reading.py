import pytest

from tagging import limits
from tagging.errors import InputError
from tagging.formats import Columns, ReadOptions, columns_of
from tagging.formats.conll.conlleval import read_pairs
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import counts, quotes, read_all, records_in, saved, unknown


@pytest.fixture
def file(tmp_path):
    return lambda content, name="a.conll": saved(tmp_path / name, content)


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv", "eng.testa", "train"])
@pytest.mark.parametrize(
    "content",
    [
        "Oslo B-LOC\n",
        "Oslo\tB-LOC\r\n",
        "Oslo\tB-LOC\r",
        "\ufeffOslo\tB-LOC",
        "Oslo NNP B-NP B-LOC\n",
        "Oslo PRP$ B-LOC\n",
        "  Oslo    B-LOC  \n",
        "Oslo \tB-LOC\t\n",
        "1\tOslo\tB-LOC\tB-ORG\n",
        "token\tlabel\nOslo\tB-LOC\n",
        '"Oslo"\t"B-LOC"\n',
        "\tOslo\tB-LOC\n",
        "Oslo;B-LOC\n;\n",
        "# from the news\nOslo B-LOC\n",
        "-DOCSTART- -X- O\nOslo -X- _ B-LOC\n",
    ],
)
def test_dialects_give_the_same_span(file, content, name):
    [record] = records_in(file(content, name))
    assert (record.text, record.spans) == ("Oslo", [Span(0, 4, "LOC")])


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- -X- O\n\nOslo NNP B-NP B-LOC\n\n"
        "-DOCSTART- -X- O O\n\nRiga NNP B-NP B-LOC\n",
        "Oslo B-LOC\n\n-DOCSTART- O\n\nRiga B-LOC\n\n-DOCSTART- O\n",
        "Oslo B-LOC\n-DOCSTART-\nRiga B-LOC\n",
        "Oslo\tB-LOC\n\t\nRiga\tB-LOC\n",
        "# newdoc\nOslo\tB-LOC\n\n# newdoc\n\nRiga\tB-LOC\n",
    ],
)
def test_marks_and_breaks_part_documents_and_never_become_text(file, content):
    assert [record.text for record in records_in(file(content))] == ["Oslo", "Riga"]


@pytest.mark.parametrize("gap", ["\t", " "])
@pytest.mark.parametrize("middle", ["", "NN\t"])
def test_a_token_that_starts_with_a_hash_is_no_comment(file, gap, middle):
    content = f"#Oslo\t{middle}B-LOC\n#\t{middle}O\n1\t{middle}O\n".replace("\t", gap)
    [record] = records_in(file(content))
    assert (record.text, record.spans) == ("#Oslo # 1", [Span(0, 5, "LOC")])


@pytest.mark.parametrize(
    "tags", ["I-PER I-PER B-PER", "B-PER L-PER U-PER", "B-PER E-PER S-PER", "B-PER I-PER B-PER"]
)
def test_each_scheme_is_found_and_a_valid_file_is_no_repair(file, tags):
    [entry], _ = read_all(file("Ada {}\nBerg {}\nBo {}\n".format(*tags.split())))
    assert quotes(entry.record) == [("Ada Berg", "PER"), ("Bo", "PER")]
    assert entry.notes == []


@pytest.mark.parametrize(
    "tags",
    [
        "b-PER i-PER o",
        "B_PER I_PER O",
        "PER-B PER-I O",
        "PER PER O",
        "B-PER I-PER 0",
        "B-PER E-PER O",
    ],
)
def test_other_spellings_of_tags_are_entities_too(file, tags):
    [record] = records_in(file("Ada {}\nBerg {}\nleft {}\nus O\n".format(*tags.split())))
    assert (quotes(record), record.token_tags) == ([("Ada Berg", "PER")], False)


def test_the_tag_may_come_before_the_token(file):
    [record] = records_in(file("O\tin\nB-LOC\tOslo\n"))
    assert (record.text, quotes(record)) == ("in Oslo", [("Oslo", "LOC")])


def test_tokens_and_tags_saved_by_a_spreadsheet(file):
    content = 'Word,Tag\r\n"""",O\r\n#1,O\r\n",",O\r\n,\r\n"1,200",B-SUM\r\n'
    first, second = records_in(file(content, "a.csv"))
    assert (first.text, quotes(second)) == ('" #1 ,', [("1,200", "SUM")])


def test_a_heading_names_the_columns_and_its_titles_are_reported(file):
    [entry], [] = read_all(file("Names\t\n\t\nTag\tToken\nO\t#1\nB-LOC\tOslo\n", "a.tsv"))
    assert (entry.record.text, quotes(entry.record)) == ("#1 Oslo", [("Oslo", "LOC")])
    assert entry.notes == ["Passed over “Names”, above the heading."]


def test_a_heading_says_which_column_has_plain_tags(file):
    [record] = records_in(file("tag\tword\tlemma\nVERB\tran\trun\n"))
    assert (quotes(record), record.token_tags) == ([("ran", "VERB")], True)


def test_a_sentence_without_end_is_refused_at_the_limit(file, monkeypatch):
    monkeypatch.setattr(limits, "SPANS", 10)
    [], [rejection] = read_all(file("a O\n" * 20))
    assert "blank line" in rejection.reason


def test_a_repair_names_its_line(file):
    [entry], _ = read_all(file("Ada B-PER\nin O\nOslo I-LOC\n"))
    assert quotes(entry.record) == [("Ada", "PER"), ("Oslo", "LOC")]
    [note] = entry.notes
    assert note.startswith("Line 3: read I-LOC on “Oslo” as B-LOC")


def test_the_scheme_is_the_whole_files_however_late_its_first_entity(file):
    entries, _ = read_all(file("word O\n\n" * 12_000 + "Oslo I-LOC\n"))
    assert (quotes(entries[-1].record), entries[-1].notes) == ([("Oslo", "LOC")], [])


@pytest.mark.parametrize("gap", ["\t", " "])
def test_labels_keep_their_spaces_and_hyphens(file, gap):
    content = "a\tO\nnurse\tB-Job title\nat\tO\nKS\tB-ORG-SUB\n".replace("\t", gap)
    [record] = records_in(file(content))
    assert quotes(record) == [("nurse", "Job title"), ("KS", "ORG-SUB")]


@pytest.mark.parametrize("end", ["", "\n", "\n" * 5])
def test_the_end_of_the_file_changes_no_count(file, end):
    assert len(records_in(file("\n\n".join(["Oslo\tB-LOC"] * 1001) + end))) == 1001


@pytest.mark.parametrize("bad", ["Riga", "Riga\tLOC", "\tO", "Riga\tB-", "#Riga", "a\tb\tO"])
def test_a_bad_line_rejects_its_document_alone(file, bad):
    entries, [rejection] = read_all(file(f"Oslo\tB-LOC\n\nto\tO\n{bad}\n\nBern\tB-LOC\n"))
    assert [entry.record.text for entry in entries] == ["Oslo", "Bern"]
    assert rejection.line == 4


def test_the_raw_text_is_used_and_the_rest_is_kept(file):
    content = "# newdoc id = d1\n# text = Hi,  Oslo\n1\tHi\tO\t-\n2\t,\tO\t-\n3\tOslo\tB-LOC\tan\n"
    [entry], _ = read_all(file(content))
    assert (entry.record.id, entry.record.text) == ("d1", "Hi,  Oslo")
    assert entry.record.spans == [Span(5, 9, "LOC")]
    assert entry.record.meta["conll"][0]["4"] == "-\t-\tan"
    assert entry.kept == {"cells of other columns": 3, "comments": 2}


def test_a_raw_text_that_the_tokens_do_not_spell_is_reported(file):
    [entry], _ = read_all(file("# text = im Oslo\nin\tO\ndem\tO\nOslo\tB-LOC\n"))
    assert entry.record.text == "in dem Oslo"
    assert "do not spell" in entry.notes[0]


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv"])
def test_parts_of_speech_are_token_tags(file, name):
    first, _ = records_in(file("Oh\tINTJ\nit\t_\nis\tAUX\n\nGo\tVERB\n", name))
    assert first.token_tags
    assert quotes(first) == [("Oh", "INTJ"), ("is", "AUX")]


def test_a_masked_token_is_unknown(file):
    [record] = records_in(file("Ada\tB-PER\nor\tO\nBo\t_\n"))
    assert record.spans == [Span(0, 3, "PER"), unknown(7, 9)]


def test_tokens_without_tags_are_not_annotated(file):
    [record] = records_in(file("all\nquiet\n"))
    assert (record.text, record.spans) == ("all quiet", None)


def test_columns_can_be_picked_and_an_unclear_file_asks(file):
    path = file("ran run VBD\nus we PRP\n")
    assert "Say which column" in read_all(path)[1][0].reason
    assert columns_of(path, ReadOptions()) == Columns(
        ["1", "2", "3"], {"token": "1", "tag": ""}, "conll"
    )
    [record] = records_in(path, columns={"token": "2", "tag": "3"})
    assert quotes(record) == [("run", "VBD"), ("we", "PRP")]
    assert "from 1 to 3" in read_all(path, columns={"tag": "4"})[1][0].reason


def test_one_mark_before_a_huge_file_still_gives_documents_within_the_limit(file):
    sentence = ("w" * 999 + "\tO\n") * 10 + "\n"
    entries, rejections = read_all(file("-DOCSTART-\tO\n\n" + sentence * 250))
    assert rejections == []
    assert sum(len(entry.record.sentences) for entry in entries) == 250
    assert all(len(entry.record.text) <= limits.TEXT_LENGTH for entry in entries)
    assert "new document" in entries[1].notes[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wikigold/wikigold.conll.txt", (145, 1696, 39007, 3558)),
        ("wnut17/wnut17train.conll", (3394, 3394, 62730, 1975)),
        ("wnut17/emerging.dev.conll", (1009, 1009, 15733, 836)),
        ("wnut17/emerging.test.annotated", (1287, 1287, 23394, 1079)),
        ("ncbi-disease/conll/train.tsv", (5432, 5432, 136086, 5145)),
        ("ncbi-disease/conll/devel.tsv", (923, 923, 23969, 787)),
        ("ncbi-disease/conll/test.tsv", (940, 940, 24497, 960)),
        ("uner-en-ewt/en_ewt-ud-dev.iob2", (318, 2001, 25149, 966)),
        ("uner-en-ewt/en_ewt-ud-test.iob2", (316, 2077, 25097, 1088)),
        ("multilingual/de_pud-ud-test.iob2", (397, 1000, 21331, 1039)),
        ("multilingual/zh_pud-ud-test.iob2", (34, 1000, 21415, 1139)),
    ],
)
def test_public_corpora_have_their_published_counts(name, expected):
    entries, rejections = read_all(corpus(name))
    assert counts([entry.record for entry in entries]) == expected
    assert rejections + [note for entry in entries for note in entry.notes] == []


def test_the_conlleval_example_gives_its_published_counts():
    pairs = list(read_pairs(corpus("conlleval/output.txt"), ReadOptions()))
    assert sum(len(pair.gold.spans) for pair in pairs) == 459
    assert sum(len(pair.predicted.spans) for pair in pairs) == 539
    assert sum(len(set(pair.gold.spans) & set(pair.predicted.spans)) for pair in pairs) == 371
    same = [a == b for p in pairs for a, b in zip(p.gold_tags, p.predicted_tags, strict=True)]
    assert round(100 * sum(same) / len(same), 2) == 84.08


@pytest.mark.parametrize("content", ["Oslo B-LOC\n", "Oslo NNP B-LOC\n", "a O O\nb O O\nc O\n"])
def test_a_file_without_two_columns_of_tags_has_no_pairs(file, content):
    with pytest.raises(InputError, match=r"a\.conll"):
        list(read_pairs(file(content), ReadOptions()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            'Sentence #,Word,POS,Tag\nS: 1,in,IN,O\n,Oslo,NNP,B-X\nS: 2,Bo,NNP,I-X\n,",",",",O',
        ),
        ("a.csv", "sentence_id;words;labels\n0;in;O\n0;Oslo;B-X\n1;Bo;B-X\n1;,;O\n"),
        ("a.tsv", "sentence\tword\ttag\n7\tin\tO\n7\tOslo\tB-X\n8\tBo\tB-X\n8\t,\tO\n"),
        ("a.csv", 'tag,word,sentence_id\nO,in,1\nB-X,Oslo,1\nB-X,Bo,2\nO,",",2\n,,\n'),
        ("a.csv", 'sep=,\nsentence, word, tag\n1, in, O\n1, Oslo, B-X\n2, Bo, B-X\n2, ",", O\n'),
        ("a.tsv", "1\tin\tO\n1\tOslo\tB-X\n2\tBo\tB-X\n2\t,\tO\n"),
    ],
)
def test_a_column_may_say_which_sentence_a_token_is_in(tmp_path, name, content):
    found = records_in(saved(tmp_path / name, content))
    assert [(each.text, quotes(each)) for each in found] == [
        ("in Oslo", [("Oslo", "X")]),
        ("Bo ,", [("Bo", "X")]),
    ]


def test_a_folder_gives_the_splits_that_its_files_are_named_for(tmp_path):
    for name in ("all.conll", "devel.tsv", "test.txt"):
        saved(tmp_path / name, "Oslo\tB-LOC\n")
    saved(tmp_path / "train.md", "The train was late.")
    assert [each.split for each in records_in(tmp_path)] == ["", "dev", "test", ""]
    assert records_in(tmp_path / "test.txt")[0].split == ""
