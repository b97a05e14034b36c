"""One whole document: editing its gold, reviewing it and sending it back."""

import pytest

from annotation.domain.annotating import annotations, queue
from annotation.models import Action, Annotation, Task
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member
from tests.disputes import ADA, BO, Judge, gold_of, marked, span


@pytest.fixture
def reviewed(db):
    """A layer whose one annotator has marked "Ada" in a document that is to be read."""
    layer = make_layer(annotators=1)
    layer.batches.update(review_share=1)
    add(layer, "Ada met Bo")
    return layer, annotate(layer, member(layer, "a"), Span(**ADA)), Judge(layer)


def revise(work, *spans, submit=True):
    work.refresh_from_db()
    spans = [Span(**each) for each in spans]
    annotations.save(annotation=work, revision=work.revision, spans=spans, submit=submit)


def waiting(judge):
    listed = judge.call("get", "projects/notes/reviews")["results"]
    return [(each["state"], each["flagged"]) for each in listed]


def test_an_agreed_span_can_be_changed_and_says_how_it_came_to_be(layer):
    add(layer, marked(id="n", a=[ADA, BO], b=[ADA, BO]))
    judge, task = Judge(layer), layer.tasks.get()
    judge.edit(task, removed=[BO], added=[span(8, 10, "LOC")], reason="a town")
    agreed, decided = judge.call("get", f"tasks/{task.id}")["gold"]
    assert (agreed["basis"], agreed["annotators"]) == ("agreed", ["a", "b"])
    assert (decided["basis"], decided["by"], decided["reason"]) == ("decided", "judge", "a town")
    add(layer, marked(id="n", c=[ADA, BO]))
    assert gold_of(layer) == [[("Ada", "PER", "agreed"), ("Bo", "LOC", "decided")]]
    assert judge.conflicts() == []


def test_an_edit_from_a_stale_page_overwrites_nothing(layer):
    add(layer, marked(a=[ADA], b=[ADA]))
    judge, other, task = Judge(layer), Judge(layer, "other"), layer.tasks.get()
    judge.edit(task, removed=[ADA], added=[span(0, 7)])
    assert judge.edit(task, removed=[ADA], added=[span(0, 7)]) == {"step": None}
    other.edit(task, removed=[ADA], added=[span(0, 3, "LOC")], status=409)
    other.edit(task, added=[span(4, 10)], status=409)
    other.edit(task, added=[span(8, 10, text="Al")], status=400)
    assert gold_of(layer) == [[("Ada met", "PER", "decided")]]


def test_drawing_gold_over_a_conflict_settles_it(layer):
    add(layer, marked(a=[ADA], b=[span(0, 7)]))
    judge = Judge(layer)
    judge.edit(layer.tasks.get(), added=[ADA])
    assert layer.tasks.get().state == "done"


def test_looking_changes_nothing(layer):
    add(layer, "Ada met Bo")
    work, judge = annotate(layer, member(layer, "a"), Span(**ADA), submit=False), Judge(layer)

    def everything():
        return [list(model.objects.values()) for model in (Task, Annotation, Action)]

    before = everything()
    [seen] = judge.call("get", f"tasks/{work.task_id}")["annotations"]
    assert (seen["state"], seen["spans"], everything()) == ("draft", [ADA], before)
    annotations.save(annotation=work, revision=work.revision, spans=[Span(**BO)])


def test_late_work_from_a_file_flags_only_what_had_been_adjudicated(layer):
    judge = Judge(layer)
    add(layer, *(marked(id=name, a=[ADA], b=[]) for name in ("decided", "open")))
    judge.decide(judge.conflicts(order="document")[0], ADA)
    add(layer, *(marked(id=name, c=[ADA]) for name in ("decided", "open")))
    assert waiting(judge) == [("done", True)]


def test_a_change_after_adjudication_is_flagged_and_the_decisions_stay(layer):
    add(layer, "Ada met Bo")
    work = annotate(layer, member(layer, "a"), Span(**ADA))
    annotate(layer, member(layer, "b"))
    judge = Judge(layer)
    judge.decide(judge.conflicts()[0], ADA)
    assert waiting(judge) == []
    revise(work, ADA, BO)
    assert waiting(judge) == [("disputed", True)]
    assert gold_of(layer) == [[("Ada", "PER", "decided")]]
    assert [each["phrase"] for each in judge.conflicts()] == ["Bo"]


def test_approval_finishes_a_task_until_it_is_changed(reviewed):
    layer, work, judge = reviewed
    assert waiting(judge) == [("review", False)]
    judge.call("post", f"tasks/{work.task_id}/approve", {})
    assert (waiting(judge), layer.tasks.get().state) == ([], "done")
    revise(work, ADA, BO)
    assert waiting(judge) == [("review", True)]


def test_skipping_work_that_was_approved_is_a_change_too(reviewed):
    _, work, judge = reviewed
    judge.call("post", f"tasks/{work.task_id}/approve", {})
    annotations.skip(annotation=work)
    assert waiting(judge) == [("open", True)]


def test_what_was_not_seen_is_not_approved(reviewed):
    _, work, judge = reviewed
    revision = judge.call("get", f"tasks/{work.task_id}")["revision"]
    revise(work, BO)
    judge.call("post", f"tasks/{work.task_id}/approve", {"revision": revision}, status=409)


def test_work_that_is_sent_back_returns_to_its_annotator_alone(reviewed):
    layer, work, judge = reviewed
    path = f"annotations/{work.id}/return"
    judge.call("post", path, {"comment": " "}, status=400)
    judge.call("post", path, {"comment": "Bo is a name too"}, status=204)
    assert queue.next_annotation(layer=layer, user=member(layer, "b")) is None
    again = api_for(work.annotator).post("/api/v1/projects/notes/next").json()
    assert (again["id"], again["spans"], again["returned"]) == (work.id, [ADA], "Bo is a name too")
    revise(work, ADA, BO)
    assert waiting(judge) == [("review", False)]
    verbs = [event["verb"] for event in judge.call("get", f"tasks/{work.task_id}")["history"]]
    assert verbs == ["annotation:submitted", "annotation:returned", "annotation:submitted"]
