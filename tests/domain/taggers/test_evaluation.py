import pytest

from annotation.domain.background import jobs
from annotation.domain.exporting import releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.importing import imports, undoing
from annotation.domain.setup import labels
from annotation.domain.setup.label_fields import LabelFields
from annotation.domain.taggers import evaluation, versions
from annotation.domain.taggers.evaluation import EvaluationOptions
from tagging.errors import InputError
from tests.building import add
from tests.datasets import finished
from tests.trips import evaluate, gold, train, trips

TEST = [
    gold("[Mira|PER] saw [Tartu|LOC]", id="t1", split="test"),
    gold("[Oslo|ORG] won in [Old Riga|LOC] over Ines", id="t2", split="test"),
]


@pytest.fixture
def split(layer):
    add(layer, *trips(32, split="train"), *TEST)
    return layer


def test_the_scores_are_those_counted_by_hand(split):
    report = evaluate(split, tagger="rules")
    assert (report["name"], report["documents"], report["warnings"]) == ("rules-1", 2, [])
    assert [report["entities"][key] for key in ("precision", "recall", "f1")] == [0.25] * 3
    examples = {
        kind: [x["text"] for x in found["examples"]] for kind, found in report["errors"].items()
    }
    assert examples == {
        "boundary": ["Old Riga"],
        "label": ["Oslo"],
        "missed": ["Tartu"],
        "spurious": ["Ines"],
    }
    assert [report[side]["entities"]["support"] for side in ("seen", "unseen")] == [2, 2]
    assert report["baseline"]["entities"]["correct"] == 1
    assert versions.in_use(split) is None


def test_a_score_on_training_data_is_marked_also_after_the_split_has_changed(split):
    train(split)
    assert evaluate(split, split="train")["trained_on"] == 32
    split.project.documents.filter(external_id="trip-3").update(split="test")
    report = evaluate(split)
    assert report["warnings"] == [
        "1 of these 3 documents were in the training data of hmm-1, so its score is too high."
    ]
    assert "hmm-1" in evaluate(split, tagger="frequent", against="hmm-1")["warnings"][0]


def test_training_text_under_another_id_is_marked_unless_there_is_only_a_little(split):
    train(split)
    add(split, trips(1)[0] | {"id": "copy", "split": "test"})
    report = evaluate(split)
    assert (report["trained_on"], report["copies"]) == (0, 1)
    assert report["warnings"] == [
        "1 of these 3 documents are copies of ones that hmm-1 learned from, so its score is "
        "too high."
    ]
    add(split, gold("Nothing happened that day. " * 200, id="long", split="test"))
    report = evaluate(split)
    assert (report["copies"], report["warnings"]) == (1, [])


def test_two_versions_meet_on_a_frozen_release_after_gold_and_labels_have_changed(split):
    train(split, "rules")
    train(split, "rules", patterns="Tartu\tLOC")
    finished(releases.new_job(layer=split, name="v1", options=ExportOptions()))
    add(split, *trips(5, 100, split="test"))
    labels.change(label=split.label_set.by_name["LOC"], fields=LabelFields(name="PLACE"))
    report = evaluate(split, tagger="rules-2", against="rules-1", release="v1")
    compared = report["comparison"]
    assert (compared["documents"], compared["first"]) == (2, 0.25)
    assert compared["second"] == pytest.approx(report["entities"]["f1"]) == pytest.approx(4 / 9)
    assert report["labels"]["PLACE"]["correct"] == 1


def test_a_release_is_scored_on_after_an_undo_has_taken_one_of_its_labels(split):
    add(split, gold("in [May|DATE]", split="test"))
    finished(releases.new_job(layer=split, name="v1", options=ExportOptions()))
    finished(undoing.new_job(imported=imports.history(split.project).first()))
    split.forget_labels()
    assert evaluate(split, tagger="rules", release="v1")["labels"]["DATE"]["support"] == 1


def test_a_learning_curve_ends_at_the_versions_own_score(split):
    report = evaluate(split, tagger="hmm", curve=True)
    assert [point["documents"] for point in report["curve"]] == [2, 4, 8, 16, 32]
    assert report["curve"][-1]["f1"] == report["entities"]["f1"]
    assert split.taggers.count() == 1


def test_imported_predictions_are_scored_where_they_exist(split):
    add(split, gold("[Mira|PER] saw Tartu", id="t1"), use="suggestions")
    report = evaluate(split, tagger=split.taggers.get().name)
    assert (report["documents"], report["unanswered"]) == (1, 1)
    assert (report["entities"]["precision"], report["entities"]["recall"]) == (1, 0.5)


def test_an_annotator_is_scored_and_gold_of_their_own_making_is_marked(layer):
    def by(name, marked):
        return {"annotator": name, "spans": gold(marked)["spans"]}

    add(
        layer,
        gold("in [Oslo|LOC]", annotations=[by("a", "in [Oslo|PER]")]),
        {"text": "in Riga", "annotations": [by(name, "in [Riga|LOC]") for name in "ab"]},
    )
    report = evaluate(layer, tagger="annotator:a", split="all")
    assert (report["entities"]["f1"], report["baseline"]) == (0.5, None)
    assert report["warnings"][0].startswith("1 of these 2 documents have gold that came in part")
    options = EvaluationOptions(tagger="annotator:a", split="all", curve=True)
    assert "no curve" in jobs.run_here(evaluation.new_job(layer=layer, chosen=options)).error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "dev"}, "no finished document in the dev split"),
        ({"release": "v9"}, "no release “v9”"),
        ({"tagger": "crf-9"}, "no tagger or version “crf-9”"),
        ({"against": "annotator:zed"}, "“zed” has submitted nothing"),
    ],
)
def test_what_cannot_be_scored_is_refused_before_any_training(split, options, message):
    with pytest.raises(InputError, match=message):
        evaluation.new_job(layer=split, chosen=EvaluationOptions(**options))
