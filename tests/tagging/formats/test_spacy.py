import pytest

from tagging.formats import WriteOptions, write
from tests.corpora import corpus
from tests.tagging.formats.samples import quotes, read_all, record, records_in, saved, unknown

spacy = pytest.importorskip("spacy")


def docs(records, path):
    write(records, path, WriteOptions("spacy"))
    return list(spacy.tokens.DocBin().from_disk(path).get_docs(spacy.blank("xx").vocab))


def test_the_text_is_exact_and_an_unknown_is_missing(tmp_path):
    source = record(
        " Port   Vila\r\nis Java \n", (1, 12, "LOC"), unknown(17, 21), id="a", group="g"
    )
    [doc] = docs([source], tmp_path / "a.spacy")
    assert doc.text == source.text
    assert [(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents] == [(1, 12, "LOC")]
    assert [token.ent_iob_ for token in doc if not token.is_space] == ["B", "I", "O", ""]
    assert doc[1].norm_ == "port"
    assert records_in(tmp_path / "a.spacy") == [source]


def test_token_tags_are_tags_and_universal_ones_are_parts_of_speech(tmp_path):
    source = record("Go on now", (0, 2, "VERB"), (3, 5, "RP"), token_tags=True)
    [doc] = docs([source], tmp_path / "a.spacy")
    assert [(token.tag_, token.pos_) for token in doc] == [("VERB", "VERB"), ("RP", ""), ("", "")]
    [back] = records_in(tmp_path / "a.spacy")
    assert (back.spans, back.token_tags) == (source.spans, True)


def test_a_corpus_loads_with_the_same_entities(tmp_path):
    sources = records_in(corpus("wikigold/wikigold.conll.txt"))[:40]
    loaded = docs(sources, tmp_path / "a.spacy")
    assert [[(e.text, e.label_) for e in doc.ents] for doc in loaded] == list(map(quotes, sources))
    assert [len(list(doc.sents)) for doc in loaded] == [len(each.sentences) for each in sources]


def test_documents_made_in_spacy_are_read(tmp_path):
    nlp = spacy.blank("xx")
    plain, nested = nlp("all quiet"), nlp("Bank of Riga")
    nested.spans["sc"] = [nested.char_span(0, 12, "ORG"), nested.char_span(8, 12, "LOC")]
    nested.cats = {"finance": 1.0}
    spacy.tokens.DocBin(docs=[plain, nested]).to_disk(tmp_path / "a.spacy")
    (first, second), _ = read_all(tmp_path / "a.spacy")
    assert first.record.spans is None
    assert quotes(second.record) == [("Bank of Riga", "ORG"), ("Riga", "LOC")]
    assert (second.record.meta, second.kept) == ({"spacy": {"cats": {"finance": 1.0}}}, {"cats": 1})


def test_a_damaged_file_is_refused(tmp_path):
    assert "damaged" in read_all(saved(tmp_path / "a.spacy", b"x\x9c no"))[1][0].reason
