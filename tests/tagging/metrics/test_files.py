import json

import pytest

from tagging.errors import InputError
from tagging.formats import ReadOptions
from tagging.metrics.files import score_files
from tests.corpora import corpus

OSLO = {"id": "a", "text": "in Oslo.", "spans": [{"start": 3, "end": 7, "label": "LOC"}]}
QUIET = {"id": "b", "text": "all quiet", "spans": []}


@pytest.fixture
def scored(tmp_path):
    def write(name, content):
        lines = not isinstance(content, str)
        path = tmp_path / f"{name}.{'jsonl' if lines else 'conll'}"
        path.write_text("\n".join(map(json.dumps, content)) if lines else content)
        return path

    return lambda gold, predicted=None: score_files(
        write("gold", gold), predicted and write("predicted", predicted), ReadOptions()
    )


def test_the_published_figures_of_conlleval():
    result = score_files(corpus("conlleval/output.txt"), None, ReadOptions())
    found = [result["entities"][key] for key in ("precision", "recall", "f1")]
    found.append(result["tokens"]["accuracy"])
    assert found == pytest.approx([0.6883, 0.8083, 0.7435, 0.8408], abs=5e-5)


def test_ill_formed_tags_open_an_entity_but_count_as_written(scored):
    result = scored("Port B-LOC I-LOC\nVila I-LOC I-LOC\n")
    assert (result["entities"]["f1"], result["tokens"]["accuracy"]) == (1, 0.5)


def test_parts_of_speech_are_not_taken_for_prefixes(scored):
    result = scored("a NOUN NOUN\nb NOUN VERB\nc INTJ INTJ\n")
    assert list(result["labels"]) == ["INTJ", "NOUN", "VERB"]
    assert result["entities"]["f1"] == pytest.approx(2 / 3)


def test_a_sentence_with_no_known_part_of_speech_counts_for_nothing(scored):
    result = scored("a NOUN NOUN\nb VERB VERB\n\nc _ NOUN\n")
    assert (result["entities"]["f1"], result["tokens"]) == (1, {"accuracy": 1, "count": 2})


def test_documents_are_paired_by_id_in_any_order(scored):
    result = scored([OSLO, QUIET], [QUIET, OSLO])
    assert (result["documents"], result["entities"]["f1"]) == (2, 1)


def test_formats_that_space_a_text_differently_are_paired_in_order(scored):
    tagged = "in\tO\nOslo\tB-LOC\n.\tO\n"
    spaced = {"text": "in   Oslo.", "spans": [{"start": 5, "end": 9, "label": "LOC"}]}
    assert scored([spaced], tagged)["entities"]["f1"] == 1
    assert scored(tagged, [spaced])["entities"]["f1"] == 1


def test_documents_without_gold_are_counted(scored):
    result = scored([OSLO, {"id": "b", "text": "all quiet"}], [OSLO, QUIET])
    assert (result["documents"], result["unannotated"]) == (1, 1)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([OSLO, QUIET], [OSLO], "gold.jsonl, line 2: “b” has no partner in the predictions"),
        ([OSLO], [QUIET, OSLO], "predicted.jsonl, line 1: “b” has no partner in the gold"),
        ("a\tB-X\n", "a\tB-X\n\nb\tO\n\nc\tO\n", "predicted.conll, line 3: “b” has no partner"),
        ([OSLO, OSLO], [QUIET, QUIET], "line 2: the id “a” is used twice"),
        ([OSLO], [OSLO | {"text": "in Riga."}], "predicted.jsonl, line 1 differ: as word 2"),
        ("a\tB-X\nb\tO\n", "ab\tB-X\n", "the first has “a”, and the second has “ab”"),
        ([OSLO], [OSLO | {"text": "in"}], "predicted.jsonl, line 1: .* ends past the text"),
        ([OSLO], [{"id": "a", "text": "in Oslo."}], "line 1 has no predictions"),
        ([{"id": "a", "text": "in Oslo."}], [OSLO], "holds no gold"),
    ],
)
def test_nothing_is_skipped_silently(scored, gold, predicted, message):
    with pytest.raises(InputError, match=message):
        scored(gold, predicted)


def test_one_file_of_json_is_not_scored_as_columns(scored):
    with pytest.raises(InputError, match="name both"):
        scored([OSLO])
