"""Public corpora through the database. The counts are those that their sources state."""

import re

import pytest

from annotation.domain import records
from annotation.models import Annotation, Document, GoldSpan
from tests.building import import_files, records_of
from tests.corpora import corpus
from tests.datasets import export, layer_of

pytestmark = pytest.mark.django_db


def sentences(text):
    """Each sentence's words and entities, read with no help from the code under test."""
    found = []
    for block in re.split(r"\n[ \t]*\n", text):
        rows = [line.split() for line in block.split("\n") if line.strip()]
        rows = [row for row in rows if row[0] != "-DOCSTART-"]
        entities, last = [], "O"
        for at, (*_, tag) in enumerate(rows):
            if tag.startswith("I-") and tag[2:] == last[2:]:
                entities[-1][1] = at
            elif tag != "O":
                entities.append([at, at, tag[2:]])
            last = tag
        if rows:
            found.append(([row[0] for row in rows], entities))
    return found


@pytest.mark.parametrize(
    ("name", "documents", "spans"),
    [
        ("wnut17/wnut17train.conll", 3394, 1975),
        ("wnut17/emerging.dev.conll", 1009, 836),
        ("wnut17/emerging.test.annotated", 1287, 1079),
        ("ncbi-disease/conll/devel.tsv", 923, 787),
        ("ncbi-disease/conll/test.tsv", 940, 960),
        ("wikigold/wikigold.conll.txt", 145, 3558),
    ],
)
def test_conll_keeps_every_token_sentence_and_entity(name, documents, spans):
    report = import_files("new", corpus(name))
    assert (report["documents"], report["spans"], report["rejected"]) == (documents, spans, [])
    assert sentences(export(layer_of())[0]) == sentences(corpus(name).read_text())


@pytest.mark.parametrize(
    "name", ["ud-en-ewt/en_ewt-ud-test.conllu", "multilingual/he_iahltwiki-ud-test.conllu"]
)
def test_conllu_keeps_its_other_columns_and_multiword_tokens(name):
    assert import_files("new", corpus(name))["rejected"] == []
    assert export(layer_of(), "conllu")[0].split("\n") == corpus(name).read_text().split("\n")


@pytest.mark.parametrize(
    ("name", "documents", "spans"),
    [
        ("brat/tutorial-news", 13, 119),
        ("brat/edsnlp", 3, 12),
        ("multi-bratiaa/project", 7, 1567),
        ("crowd-ner/gold.jsonl", 199, 4957),
        ("export-doccano/setswana-label.jsonl", 454, 444),
        ("export-doccano/congress-entities-emoji.jsonl", 447, 18288),
        ("export-labelstudio/LEOKA_team_1.json", 130, 3260),
        ("export-labelstudio/biographynet_full.json", 2, 13),
        ("export-labelstudio/biographynet_min.json", 2, 34),
        ("export-prodigy/drugs_eval.jsonl", 500, 362),
        ("export-prodigy/fashion_brands_eval.jsonl", 500, 238),
        ("export-webanno/test_input.tsv", 1, 10),
        ("export-webanno/test_input_v3.3.tsv", 1, 9),
        ("uner-en-ewt/en_ewt-ud-test.iob2", 316, 1088),
        ("ncbi-disease/pubtator/NCBItestset_corpus.txt", 100, 960),
    ],
)
def test_other_tools_files_arrive_whole_or_say_what_differs(name, documents, spans):
    report = import_files("new", corpus(name))
    assert report["rejected"] == []
    assert report["documents"] == Document.objects.count() == documents
    stored = sum(
        sum(len(work.spans) for work in record.annotations) or len(record.spans or ())
        for record in records_of(layer_of(), records.Part.WORK)
    )
    left_out = [
        each for each in report["adjusted"] if re.search("^Left out| once:", each["reason"])
    ]
    assert stored == report["spans"]
    assert spans - stored == len(left_out), left_out[:3]


def test_the_crowds_annotations_give_conflicts_until_their_gold_comes():
    report = import_files("new", corpus("crowd-ner/annotations.jsonl"))
    assert (report["documents"], report["spans"], Annotation.objects.count()) == (199, 18305, 983)
    assert layer_of().tasks.filter(state="disputed").count() == 197
    assert import_files("new", corpus("crowd-ner/gold.jsonl"))["rejected"] == []
    assert (GoldSpan.objects.count(), layer_of().conflicts.filter(open=True).count()) == (4957, 0)
