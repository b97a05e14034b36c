import pytest

from annotation.domain.annotating import annotations, batches, queue
from annotation.domain.setup import guidelines, labels, layers, projects
from annotation.models import Suggestion, TaggerVersion
from tagging.spans import Span
from tests.building import add, annotate, import_files, make_layer, member
from tests.corpora import corpus
from tests.quality import OSLO, marked, measured, span


def figures(rows):
    return {row["title"]: (row["documents"], row["span_f1"]) for row in rows}


def test_with_no_shared_document_agreement_is_not_defined(layer):
    add(layer, marked("Oslo waits", a=[span(0, 4)]), marked("Riga waits", b=[span(0, 4)]))
    report = measured(layer)
    assert report["documents"] == 0
    keys = ("span_f1", "span_f1_interval", "token_kappa", "token_alpha", "unitizing_alpha")
    assert [report[key] for key in keys] == [None] * 5


@pytest.mark.parametrize(("second", "f1", "kappa"), [([OSLO], 1, None), ([], 0, 0)])
def test_one_word_gives_an_f1_even_where_chance_explains_all(layer, second, f1, kappa):
    add(layer, "Oslo")
    annotate(layer, member(layer, "a"), OSLO)
    annotate(layer, member(layer, "b"), *second)
    report = measured(layer)
    assert (report["documents"], report["span_f1"], report["token_kappa"]) == (1, f1, kappa)


def test_a_label_added_later_is_no_disagreement(layer):
    add(layer, "Oslo today")
    annotate(layer, member(layer, "a"), OSLO)
    labels.add_labels(layer=layer, names=["DATE"])
    layer.refresh_from_db()
    annotate(layer, member(layer, "b"), OSLO, Span(5, 10, "DATE"))
    report = measured(layer)
    assert report["span_f1"] == 1
    assert report["kinds"]["missed"]["count"] == 0
    assert figures(report["versions"]) == {"Across versions": (1, 1)}


def test_batches_versions_and_suggestions_each_have_their_own_figure(layer):
    add(layer, "Oslo one", "Oslo two")
    people = [member(layer, name) for name in "ab"]
    first, second = layer.tasks.order_by("position")
    tagger = TaggerVersion.objects.create(layer=layer, name="crf-1", tagger="crf")
    Suggestion.objects.create(task=first, tagger=tagger, spans=layer.label_set.pack([OSLO]))

    def work(user, seconds, *spans):
        annotation = queue.next_annotation(layer=layer, user=user)
        annotations.view(annotation)
        annotations.save(
            annotation=annotation, revision=0, spans=spans, submit=True, seconds=seconds
        )

    work(people[0], 2, OSLO)
    work(people[1], 4, OSLO)
    before = layer.version
    guidelines.write(layer=layer, text="Leave cities out.")
    layer.refresh_from_db()
    work(people[0], 10, OSLO)
    work(people[1], 20)
    late, _ = batches.create(layer=layer, fields=batches.BatchFields(name="Late"))
    batches.move(chosen=layer.tasks.filter(id=second.id), batch=late)

    report = measured(layer)
    assert report["span_f1"] == pytest.approx(2 / 3)
    assert figures(report["batches"]) == {"Main": (1, 1), "Late": (1, 0)}
    assert figures(report["versions"]) == {
        f"Version {before}": (1, 1),
        f"Version {before + 1}": (1, 0),
    }
    assert figures(report["suggestions"]) == {
        "With suggestions": (1, 1),
        "Without suggestions": (1, 0),
    }
    assert [report["time"][how]["median_seconds"] for how in ("with", "without")] == [3, 15]


def test_a_token_layer_agrees_by_the_share_of_equal_tags(db):
    layer = make_layer(name="pos", names=("NOUN", "VERB"), kind="tokens")
    add(layer, "dogs bark")
    annotate(layer, member(layer, "a"), Span(0, 4, "NOUN"), Span(5, 9, "VERB"))
    annotate(layer, member(layer, "b"), Span(0, 4, "NOUN"), Span(5, 9, "NOUN"))
    report = measured(layer)
    assert (report["span_f1"], report["unitizing_alpha"]) == (0.5, None)
    assert {"a": "NOUN", "b": "VERB", "count": 1} in report["confusion"]


def test_values_are_compared_where_the_spans_match(layer):
    add(
        layer,
        marked("Oslo one", a=[span(0, 4, value="NO")], b=[span(0, 4, value="NO")]),
        marked("Oslo two", a=[span(0, 4, value="NO")], b=[span(0, 4, value="SE")]),
    )
    report = measured(layer)
    assert (report["span_f1"], report["values"]) == (1, {"agreement": 0.5, "compared": 2})


def test_bratiaas_example_project_has_its_published_mean(db):
    import_files("brat", corpus("multi-bratiaa/project"))
    report = measured(layers.find(projects.find("brat"), None))
    assert round(report["mean_pair_f1"], 3) == 0.890
