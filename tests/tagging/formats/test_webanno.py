import pytest

from tagging.formats import ReadOptions, columns_of
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.formats.samples import counts, quotes, read_all, records_in, saved

FILE = """#FORMAT=WebAnno TSV 3.3
#T_SP=dkpro.POS|PosValue
#T_SP=dkpro.NamedEntity|identifier|value
#T_RL=custom.Link|kind|BT_dkpro.NamedEntity


#Text=😀 Bank of
#Text=Riga\\tref4471
1-1→0-2→😀→SYM→_→_→_→_
1-2→3-7→Bank→NOUN→*[1]→ORG[1]→_→_
1-3→8-10→of→ADP→*[1]→ORG[1]→_→_
1-4→11-15→Riga→PROPN→*[1]|Q1773[2]→ORG[1]|LOC\\_CITY\\|\\[9\\][2]→in→1-2[1_2]
1-5→16-23→ref4471→X→_→_→_→_
1-5.1→19-23→4471→_→*→ID→_→_

#Text=a_b
2-1→25-28→a\\_b→X→*→*→_→_
""".replace("→", "\t")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\t\n"])
def test_emoji_stacks_sub_tokens_and_escapes(tmp_path, end):
    lines = [line + (end if line[:1].isdigit() else end.lstrip("\t")) for line in FILE.split("\n")]
    (entry,), _ = read_all(saved(tmp_path / "a.tsv", "".join(lines)))
    found = entry.record
    assert found.text == "😀 Bank of\nRiga\tref4471 \na_b"
    assert found.spans == [
        Span(2, 14, "ORG"),
        Span(10, 14, "LOC_CITY|[9]", attributes={"identifier": "Q1773"}),
        Span(18, 22, "ID"),
        Span(24, 27, None, unknown=True),
    ]
    assert found.words() == ["😀", "Bank", "of", "Riga", "ref4471", "a_b"]
    assert found.sentences == [(0, 22), (24, 27)]
    assert entry.kept == {"annotations of POS": 6, "links of Link": 1}


def test_another_layer_can_be_picked(tmp_path):
    path = saved(tmp_path / "a.tsv", FILE)
    assert columns_of(path, ReadOptions()).roles == {"tag": "NamedEntity.value"}
    (found,) = records_in(path, columns={"tag": "POS.PosValue"})
    assert (found.token_tags, quotes(found)[:2]) == (True, [("😀", "SYM"), ("Bank", "NOUN")])


def test_a_project_export_names_its_annotators(tmp_path):
    for name in ("annotation/a.txt/ann", "annotation/a.txt/bo", "curation/a.txt/CURATION_USER"):
        saved(tmp_path / f"{name}.tsv", FILE)
    found = records_in(tmp_path)
    assert {each.id for each in found} == {"a.txt"}
    assert [[work.annotator for work in each.annotations] for each in found] == [
        ["ann"],
        ["bo"],
        [],
    ]


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        ("3-7\tBank", "2-6\tBank", 10, "is “Bank”, but"),
        ("\tADP", "", 11, "5 columns"),
        ("25-28", "0-3", 17, "starts at 0"),
        ("25-28", "999999999-1000000002", 17, "limit"),
        ("TSV 3.3", "TSV 2", 1, "version 3"),
    ],
)
def test_a_file_that_contradicts_itself_is_rejected(tmp_path, old, new, line, reason):
    entries, (rejection,) = read_all(saved(tmp_path / "a.tsv", FILE.replace(old, new)))
    assert (entries, rejection.line) == ([], line)
    assert reason in rejection.reason


def test_the_real_exports():
    folder = corpus("export-webanno")
    assert counts(records_in(folder / "test_input.tsv")) == (1, 2, 39, 10)
    (letter,) = records_in(folder / "test_input_v3.3.tsv")
    assert counts([letter]) == (1, 2, 49, 9)  # its second sentence has two lines
    assert {("Bernhard", "per-mentioned"), ("10.\nMärz 1832", "DATEletter")} < set(quotes(letter))
    for name, line in (("quotes", 8), ("multi_sentence_span", 14)):  # whose tokens are not the text
        entries, (rejection,) = read_all(folder / f"test_input_{name}.tsv")
        assert (entries, rejection.line) == ([], line)
