import pytest

from annotation.domain.adjudicating import decisions, reviews
from annotation.domain.annotating import annotations, rechecks
from annotation.domain.background import jobs
from annotation.domain.quality import checks
from annotation.models import Annotation, Role
from tagging.spans import Span
from tests.building import add, annotate, api_for, member
from tests.quality import OSLO, every_example, span


@pytest.fixture
def people(layer):
    return member(layer, "mine"), member(layer, "theirs"), member(layer, "judge", Role.ADJUDICATOR)


def disagree(layer, people, *own):
    add(layer, "Oslo waits")
    annotate(layer, people[0], *own)
    annotate(layer, people[1], Span(0, 4, "ORG", comment="private"))


def decide(layer, people, *spans):
    decisions.decide(conflict=layer.conflicts.get(), spans=spans, by=people[2], reason="A city.")
    reviews.approve(task=layer.tasks.get(), by=people[2])  # the comment flagged it


def feedback(people):
    return every_example(api_for(people[0]), "my-feedback")


def set_checks_aside(layer, people):
    member(layer, "newcomer")
    checks.set_rate(layer=layer, one_in=2, by=people[2])
    jobs.run_here(checks.restock.new(layer=layer))


@pytest.mark.parametrize(
    ("own", "gold", "kind"),
    [
        ([Span(0, 4, "PER")], [OSLO], "label"),
        ([], [OSLO], "missed"),
        ([OSLO], [], "spurious"),
        ([Span(0, 4, None, unknown=True)], [OSLO], "unsure"),
        ([Span(0, 4, "LOC", value="SE")], [OSLO], "value"),
    ],
)
def test_it_shows_own_marks_the_gold_and_the_reason_once_decided(layer, people, own, gold, kind):
    disagree(layer, people, *own)
    assert feedback(people) == []
    decide(layer, people, *gold)
    (example,) = feedback(people)
    assert (example["kind"], example["reason"]) == (kind, "A city.")
    assert example["sides"][1] == {"annotators": [], "spans": [span(0, 4)] * len(gold)}
    assert not any(word in str(example) for word in ("theirs", "ORG", "private"))


def test_a_place_that_nobody_could_decide_is_no_feedback(layer, people):
    disagree(layer, people, OSLO)
    decide(layer, people, Span(0, 4, None, unknown=True))
    assert feedback(people) == []


def recheck(layer, people):
    rechecks.send(layer=layer, chosen=layer.tasks.all())


def send_back(layer, people):
    work = Annotation.objects.get(annotator=people[1])
    reviews.send_back(annotation=work, comment="Again.", by=people[2])


def begin_late(layer, people):
    late = Annotation.objects.create(
        task=layer.tasks.get(), annotator=member(layer, "late"), version=layer.version
    )
    annotations.save(annotation=late, revision=0, spans=[OSLO])


@pytest.mark.parametrize("reopen", [recheck, send_back, begin_late, set_checks_aside])
def test_a_document_that_anyone_may_yet_annotate_is_held_back(layer, people, reopen):
    disagree(layer, people)
    decide(layer, people, OSLO)
    reopen(layer, people)
    assert feedback(people) == []


def test_a_document_that_was_shown_never_becomes_a_check(layer, people):
    disagree(layer, people)
    decide(layer, people, OSLO)
    assert len(feedback(people)) == 1
    set_checks_aside(layer, people)
    assert not checks.reserved(layer).exists()
    assert len(feedback(people)) == 1
