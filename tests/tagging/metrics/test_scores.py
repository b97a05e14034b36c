import json
import random

import pytest
from msgspec.structs import replace
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from tagging.metrics.scores import EXAMPLES, compare, score
from tagging.spans import Span
from tests.tagging.metrics.tagged import random_tags, record, spans


def scored(gold, predicted, **fields):
    return score([(record(gold, **fields), spans(predicted))])


def prf(row):
    return row["precision"], row["recall"], row["f1"]


def test_ill_formed_tags_score_as_in_conlleval():
    assert prf(scored("B-LOC I-LOC", "I-LOC I-LOC")["entities"]) == (1, 1, 1)
    split = scored("B-LOC I-LOC", "B-ORG I-LOC")["entities"]
    assert (prf(split), split["predicted"]) == ((0, 0, 0), 2)


def test_no_gold_entities_scores_zero_with_one_false_positive():
    result = scored("O O", "B-LOC O")
    assert prf(result["entities"]) == (0, 0, 0)
    assert result["errors"]["spurious"]["count"] == 1


def test_nothing_on_either_side_is_not_defined():
    assert prf(scored("O", "O")["entities"]) == (None, None, None)
    assert score([])["tokens"]["accuracy"] is None


def test_a_label_that_is_never_predicted_keeps_its_row():
    result = scored("B-PER O B-LOC", "B-PER O O")
    assert prf(result["entities"]) == pytest.approx((1, 0.5, 2 / 3))
    assert (result["labels"]["LOC"]["support"], result["labels"]["LOC"]["recall"]) == (1, 0)


def test_parts_of_speech_are_scored_whole():
    result = scored("S-NOUN S-NOUN S-INTJ", "S-NOUN S-VERB S-INTJ", token_tags=True)
    assert prf(result["entities"]) == pytest.approx((2 / 3,) * 3)
    assert list(result["labels"]) == ["INTJ", "NOUN", "VERB"]
    assert result["tokens"]["accuracy"] == pytest.approx(2 / 3)


def test_untagged_gold_tokens_are_masked_in_a_token_layer():
    result = scored("S-NOUN O", "S-NOUN S-VERB", token_tags=True)
    assert (result["entities"]["f1"], result["tokens"]) == (1, {"accuracy": 1, "count": 1})


def test_unknown_regions_and_unasked_labels_are_never_errors():
    gold = record("B-PER O O O", unasked=("DATE",))
    gold = replace(gold, spans=[*gold.spans, Span(*gold.tokens[1], None, unknown=True)])
    result = score([(gold, spans("B-PER B-LOC I-LOC B-DATE"))])
    assert (result["entities"]["f1"], result["masked"]) == (1, 2)
    assert result["tokens"] == {"accuracy": 1, "count": 3}


def test_errors_come_by_kind_with_their_examples():
    result = scored("B-A I-A O B-A O B-A O O", "B-A O O B-B O O O B-B", id="d")
    errors = result["errors"]
    assert {kind: (e["count"], e["examples"][0]["text"]) for kind, e in errors.items()} == {
        "boundary": (1, "w0 w1"),
        "label": (1, "w3"),
        "missed": (1, "w5"),
        "spurious": (1, "w7"),
    }
    assert prf(result["overlap"]) == pytest.approx((1 / 3,) * 3)
    assert {"gold": "A", "predicted": "B", "count": 1} in result["confusion"]
    assert json.loads(json.dumps(result)) == result


def test_examples_are_bounded():
    missed = score([(record("B-A"), [])] * 100)["errors"]["missed"]
    assert (missed["count"], len(missed["examples"])) == (100, EXAMPLES)


def test_seen_and_unseen_are_scored_apart():
    result = score([(record("B-A O B-A"), spans("B-A O O"))], seen=[record("B-A O")])
    assert [result[key]["entities"]["recall"] for key in ("seen", "unseen")] == [1, 0]
    assert result["seen"]["tokens"] == {"accuracy": 1, "count": 2}
    assert result["unseen"]["tokens"] == {"accuracy": 0, "count": 1}


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_scikit_learn(seed):
    rng = random.Random(seed)
    rows = [(random_tags(rng, 8), random_tags(rng, 8)) for _ in range(40)]
    result = score((record(gold), spans(guess)) for gold, guess in rows)
    marks = [
        {(at, s.start, s.end): s.label for at, row in enumerate(rows) for s in spans(row[side])}
        for side in (0, 1)
    ]
    true, found = ([side.get(key, "-") for key in marks[0] | marks[1]] for side in marks)
    for key, average in (("entities", "micro"), ("macro", "macro")):
        oracle = precision_recall_fscore_support(true, found, labels=["A", "B"], average=average)
        assert prf(result[key]) == pytest.approx(oracle[:3])
    tags = (" ".join(side).split() for side in zip(*rows, strict=True))
    assert result["tokens"]["accuracy"] == pytest.approx(accuracy_score(*tags))


def test_the_interval_is_the_binomial_one_where_each_document_has_one_span():
    pairs = [(record("B-A"), spans("B-A" if at % 2 else "B-B")) for at in range(400)]
    assert score(pairs)["entities"]["interval"] == pytest.approx([0.451, 0.549], abs=0.008)


def test_a_paired_comparison_sees_a_small_steady_gain():
    gold, right = record("B-A"), spans("B-A")
    result = compare((gold, right * (at < 50), right * (at < 58)) for at in range(100))
    assert result["difference"] == pytest.approx(116 / 158 - 100 / 150)
    assert result["interval"][0] > 0
    assert compare([(gold, right, right)] * 5)["interval"] == [0, 0]
