"""Many decisions as one step."""

from random import Random

import pytest

from annotation.domain.adjudicating import decisions, gold, steps
from annotation.domain.errors import Clash
from annotation.models import Action, Role
from tagging.gold import Change
from tagging.spans import Span, first_overlap, overlaps
from tests.building import add, member
from tests.disputes import ADA, BO, gold_of, marked

PER, LOC = Span(**BO), Span(8, 10, "LOC")


def relabel(layer, **more):
    changes = {pk: [Change([PER], [LOC])] for pk in layer.tasks.values_list("id", flat=True)}
    return steps.make(layer=layer, changes=changes, by=None, **more)


def undo(step):
    return steps.undo(step=Action.objects.get(id=step.id), by=None)


def test_a_step_over_many_writes_is_undone_as_one(layer, monkeypatch):
    monkeypatch.setattr(steps, "TASKS_PER_WRITE", 2)
    add(layer, *({"id": str(n), "text": "Ada met Bo", "spans": [BO]} for n in range(5)))
    step = relabel(layer, in_bulk=True)
    assert (step.made, gold_of(layer)) == (5, [[("Bo", "LOC", "bulk")]] * 5)
    assert (undo(step).undone, gold_of(layer)) == (5, [[("Bo", "PER", "imported")]] * 5)


def test_stale_and_illegal_changes_are_left_out_and_named(layer):
    add(layer, {"text": "Ada met Bo", "spans": [ADA]}, {"text": "Bo", "spans": []})
    step = relabel(layer)
    assert (step.made, step.left_out) == (0, 2)
    assert {"changed" in each.reason for each in step.examples} == {True, False}


def test_undoing_keeps_what_a_later_decision_built_on(layer):
    add(layer, *({"id": str(n), "text": "Ada met Bo", "spans": [BO]} for n in range(2)))
    step, judge = relabel(layer), member(layer, "judge", Role.ADJUDICATOR)
    decisions.edit(task=layer.tasks.first(), removed=[LOC], added=[Span(4, 10, "ORG")], by=judge)
    assert undo(step) == steps.Undone(undone=1, kept=1)
    assert gold_of(layer) == [[("met Bo", "ORG", "decided")], [("Bo", "PER", "imported")]]


def test_two_changes_of_a_step_leave_a_flat_layer_flat(layer):
    add(layer, {"text": "Ada met Bo", "spans": [ADA, BO]})
    wider = [Change([Span(**ADA)], [Span(0, 7, "PER")]), Change([PER], [Span(4, 10, "PER")])]
    steps.make(layer=layer, changes={layer.tasks.get().id: wider}, by=None)
    assert gold_of(layer) == [[("met Bo", "PER", "decided")]]


@pytest.mark.parametrize("seed", range(8))
def test_steps_undone_in_any_order_keep_gold_flat_and_end_where_they_began(layer, seed):
    chance = Random(seed)
    drawn = [Span(at, at + chance.randint(1, 3), "PER") for at in chance.choices(range(8), k=5)]
    add(layer, marked("abcdefghij", a=[ADA, BO], b=[ADA]))
    task = layer.tasks.get()

    def standing():
        return gold.of_tasks(layer, [task.id])[task.id]

    made = []
    for span in drawn:
        old = [each for each in standing() if overlaps(each, span)]
        for change in [Change(old, [])] * bool(old) + [Change([], [span])]:
            made.append(steps.make(layer=layer, changes={task.id: [change]}, by=None))
    while made:
        step = chance.choice(made)
        try:
            undo(step)
        except Clash:
            step = made[-1]
            undo(step)
        made.remove(step)
        assert first_overlap(standing()) is None
    assert standing() == {Span(**ADA): "agreed"}
    assert list(task.conflicts.filter(open=True).values_list("start", "end")) == [(8, 10)]
