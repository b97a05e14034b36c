import pytest

from tests.corpora import corpus
from tests.tagging.formats.samples import quotes, read_all, records_in, saved

DOCUMENT = "7|t|On flu.\n7|a|No gout.\n7\t11\t15\tgout\tDisease\tD1\n7\tCID\tD1\tD2\n\n"


def test_offsets_run_through_title_and_abstract_and_the_rest_is_kept(tmp_path):
    [entry], _ = read_all(saved(tmp_path / "a.txt", DOCUMENT))
    assert (entry.record.id, quotes(entry.record)) == ("7", [("gout", "Disease")])
    assert entry.kept == {"concepts": 1, "relations": 1}


def test_a_quote_that_differs_rejects_its_document(tmp_path):
    [_], [rejection] = read_all(
        saved(tmp_path / "a.txt", DOCUMENT.replace("11", "10").replace("15", "14") + DOCUMENT)
    )
    assert rejection.line == 3
    assert "quotes “gout”" in rejection.reason


@pytest.mark.parametrize(
    ("name", "expected"), [("train", (593, 5145)), ("develop", (100, 787)), ("test", (100, 960))]
)
def test_the_ncbi_corpus_has_its_published_counts(name, expected):
    found = records_in(corpus(f"ncbi-disease/pubtator/NCBI{name}set_corpus.txt"))
    assert (len(found), sum(len(each.spans) for each in found)) == expected
