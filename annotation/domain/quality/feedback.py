"""An annotator's own work against the gold, wherever showing it gives nothing away."""

from collections.abc import Iterator, Mapping

from django.db.models import Exists, OuterRef, Q, QuerySet
from msgspec.structs import replace

from annotation.domain.quality import checks, examples
from annotation.domain.quality.examples import Example, Examples, Side, Stretch
from annotation.models import Annotation, GoldUse, Layer, Task, User
from tagging.records import Record, Work

GOLD = ""  # in place of an annotator's name, which it sorts before


def for_person(layer: Layer, user: User, asked: Stretch) -> Examples:
    """The latest documents first. One that has been shown never becomes a hidden check."""

    def find(loaded: Mapping[int, Record]) -> dict[int, list[Example]]:
        found = {pk: list(_differences(pk, each, user.username)) for pk, each in loaded.items()}
        shown = checks.put_to(GoldUse.Use.FEEDBACK, layer, [pk for pk in found if found[pk]])
        return {pk: found[pk] for pk in shown}

    return examples.page(layer, _closed(layer, user), asked.after, find, latest=True)


def _closed(layer: Layer, user: User) -> QuerySet[Task]:
    """The person's finished tasks, on which nobody has anything more to do."""
    here = Q(task=OuterRef("id"))
    begun = Q(state=Annotation.State.DRAFT, revision__gt=0)  # which work that was sent back is too
    return layer.tasks.filter(
        Exists(Annotation.objects.counted().filter(here, annotator=user)),
        ~Exists(Annotation.objects.filter(here, begun | Q(recheck__gt=0) | Q(hidden_check=True))),
        ~Exists(GoldUse.objects.filter(here, use=GoldUse.Use.CHECK)),
        state=Task.State.DONE,
    )


def _differences(task_id: int, record: Record, name: str) -> Iterator[Example]:
    """The gold is compared as a partner would be, so that doubts and values are answered too."""
    from tagging.metrics import agreement as measures

    if record.spans is None:
        return
    own = [work for work in record.submitted() if work.annotator == name]
    pair = replace(record, annotations=[Work(GOLD, record.spans, unasked=record.unasked), *own])
    for found in sorted(measures.examples(pair), key=lambda found: found["start"]):
        marked, gold = Side.of([name], found["b_spans"]), Side.of([], found["a_spans"])
        if any(span.unknown for span in gold.spans):
            continue  # the gold has no answer either
        example = Example.of(task_id, record, found, [marked, gold])
        if example.kind == "missed" and marked.spans:
            example.kind = "spurious"
        yield example
