"""Doing one thing to a whole search or concordance result, after seeing what it would do."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

import msgspec
from django.db.models import QuerySet

from annotation.domain import actions
from annotation.domain.adjudicating import steps
from annotation.domain.annotating import batches, rechecks
from annotation.domain.background import jobs
from annotation.domain.browsing import concordance
from annotation.domain.browsing.concordance import Occurrences, Text
from annotation.domain.browsing.edits import Edit, Editor
from annotation.domain.browsing.filters import Words, tasks_for
from annotation.domain.identity import access
from annotation.domain.walking import in_chunks
from annotation.models import Batch, GoldSpan, Job, Layer, Role, Task, User
from tagging.errors import InputError
from tagging.spans import Span, hull

VERB = "gold:changed-in-bulk"
FEW_SPANS = 3000
EXAMPLES = 50
CONTEXT = 60  # characters on either side of an example


class BulkChange(
    Occurrences, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    """What to do, and to which documents or occurrences.

    An edit takes the gold spans that pass the filters and, if there is a `q`, lie on it.
    """

    do: Literal["relabel", "trim", "remove", "mark", "recheck", "move"]
    to: Words = ""  # a label, the words to trim, or a batch
    reason: Words = ""
    # Whether `q` means its occurrences. Otherwise it means the documents, as in a search.
    concordance: bool = False

    @property
    def role(self) -> Role:
        return Role.ADMIN if self.do == "move" else Role.ADJUDICATOR


class BulkExample(msgspec.Struct):
    task: int
    id: str  # of the document
    start: int
    end: int
    context: str
    offset: int  # where the context begins
    before: list[Span]
    after: list[Span]
    problem: str


class BulkPreview(msgspec.Struct):
    documents: int = 0  # that would change
    changes: int = 0  # of spans
    losing_details: int = 0  # of those, how many lose a value or an attribute
    left_out: int = 0  # changes that break a rule, or documents that the action does not apply to
    examples: list[BulkExample] = []
    problems: list[BulkExample] = []


def new_job(*, layer: Layer, change: BulkChange, preview: bool, by: User | None = None) -> Job:
    """A job that makes the change or only previews it. What cannot work is refused now."""
    if by:
        access.require(by, layer.project_id, change.role)
    tasks_for(layer, change)
    if change.concordance and not change.q:
        raise InputError("Say which phrase the concordance is of.")
    if not change.concordance and (change.reading or change.at or change.do == "mark"):
        raise InputError("Only a concordance has readings and occurrences to choose or mark.")
    if change.do == "move":
        _batch(layer, change)
    _editor(layer, change)
    params = {"change": msgspec.to_builtins(change), "since": actions.last_change(layer)}
    return (look if preview else make).new(layer=layer, by=by, params=params)


def carry_out(job: Job) -> Job:
    """At once in a small layer, or else by a worker. A few long documents can hold much gold."""
    much = GoldSpan.objects.filter(task__layer=job.layer)[FEW_SPANS:].exists()
    return jobs.start(job) if much else jobs.carry_out(job)


def change_of(job: Job) -> BulkChange:
    return msgspec.convert(job.params["change"], BulkChange)


@jobs.job("Working out what would change")
def look(job: Job, progress: jobs.Progress) -> BulkPreview:
    layer, change, preview = jobs.layer_of(job), change_of(job), BulkPreview()
    if editor := _editor(layer, change):
        for text, edits in _edits(layer, change, editor, progress):
            preview.documents += any(not edit.problem for edit in edits)
            for edit in edits:
                _add(preview, text, edit)
    else:
        for chosen in _tasks(layer, change, progress):
            if change.do == "move":
                fitting = chosen.exclude(batch__name=change.to).count()
            else:
                fitting = chosen.filter(state=Task.State.DONE).count()
            preview.documents += fitting
            preview.left_out += chosen.count() - fitting
    return preview


@jobs.job("Changing in bulk")
def make(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer, change = jobs.layer_of(job), change_of(job)
    if editor := _editor(layer, change):
        return _edit(job, layer, change, editor, progress)
    totals: Counter[str] = Counter()
    for chosen in _tasks(layer, change, progress):
        if change.do == "move":
            totals["moved"] += batches.move(chosen=chosen, batch=_batch(layer, change), by=job.by)
        else:
            totals.update(rechecks.send(layer=layer, chosen=chosen, by=job.by)._asdict())
    return {"documents": totals.total(), **totals}


def _edit(
    job: Job, layer: Layer, change: BulkChange, editor: Editor, progress: jobs.Progress
) -> jobs.Result:
    step, action = steps.for_job(job, VERB, do=change.do)
    # What an earlier run has trimmed must not be trimmed again.
    done = set(action.decisions.filter(undone=False).values_list("task_id", flat=True))
    found = ((text.task, edits) for text, edits in _edits(layer, change, editor, progress) if edits)
    for part in in_chunks(found, steps.TASKS_PER_WRITE):
        step.left_out += sum(bool(edit.problem) for _, edits in part for edit in edits)
        changes = {
            pk: possible
            for pk, edits in part
            if pk not in done and (possible := [edit.change for edit in edits if not edit.problem])
        }
        steps.extend(step, layer, action, changes, reason=change.reason, in_bulk=True)
    return {"step": step.id, "changes": step.made, "left_out": step.left_out}


def _batch(layer: Layer, change: BulkChange) -> Batch:
    batch = layer.batches.filter(name=change.to).first()
    if batch is None:
        raise InputError(f"“{layer.name}” has no batch “{change.to}”.")
    return batch


def _editor(layer: Layer, change: BulkChange) -> Editor | None:
    if change.do == "move" or change.do == "recheck":
        return None
    # A search finds its text inside words too.
    asked = change if change.concordance else msgspec.structs.replace(change, inside=True)
    return Editor(layer, asked, change.do, change.to)


def _edits(
    layer: Layer, change: BulkChange, editor: Editor, progress: jobs.Progress
) -> Iterator[tuple[Text, list[Edit]]]:
    for load in concordance.loads(layer, change):
        by_id = Task.objects.select_related("document").in_bulk([each.task for each in load.texts])
        for text in load.texts:
            if text.task in by_id:  # or else it has just been erased
                yield text, list(editor.edits(text, by_id[text.task]))
        progress(load.share)


def _tasks(layer: Layer, change: BulkChange, progress: jobs.Progress) -> Iterator[QuerySet[Task]]:
    finder = concordance.Finder(change)
    for load in concordance.loads(layer, change):
        ids = [
            text.task
            for text in load.texts
            if not change.concordance or finder.chosen(text, finder.every(text))
        ]
        if ids:
            yield Task.objects.filter(id__in=ids)
        progress(load.share)


def _add(preview: BulkPreview, text: Text, edit: Edit) -> None:
    if edit.problem:
        preview.left_out += 1
    else:
        preview.changes += 1
        preview.losing_details += edit.loses_details and bool(edit.change.new)
    examples = preview.problems if edit.problem else preview.examples
    if len(examples) < EXAMPLES:
        old, new = list(edit.change.old), list(edit.change.new)
        start, end = hull([*old, *new])
        first = max(start - CONTEXT, 0)
        context = text.text[first : end + CONTEXT]
        examples.append(
            BulkExample(text.task, text.id, start, end, context, first, old, new, edit.problem)
        )
