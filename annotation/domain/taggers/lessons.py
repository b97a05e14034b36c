"""Which gold a tagger may learn from, and which is held out to score it."""

import hashlib
import random
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from msgspec.structs import replace

from annotation.domain import records
from annotation.domain.quality import checks
from annotation.domain.walking import in_chunks
from annotation.models import Annotation, GoldSpan, Layer, Task
from tagging.records import Record
from tagging.splits import DEV, TRAIN

LEARNED_SPLITS = ("", TRAIN)
HELD_OUT_EVERY = 8  # one group in so many
MOST_WORDS = 300_000  # that a routine learns from, which bounds its memory
MOST_WORDS_TIMES_LABELS = 20_000_000  # since each word has a score for each label
HELD_OUT_WORDS = 40_000
AT_ONCE = 200  # tasks that are read


def has_spans(layer: Layer, fewest: int) -> bool:
    """Whether the finished tasks have so many gold spans. It does not count them all."""
    spans = GoldSpan.objects.filter(task__layer=layer, task__state=Task.State.DONE)
    return spans[fewest - 1 :].exists()


def learnable(layer: Layer) -> QuerySet[Task]:
    """Finished training tasks, less those that someone is to mark: it would tell them the gold."""
    in_hand = Q(recheck__gt=0) | Q(state=Annotation.State.DRAFT, revision__gt=0)
    pending = Exists(Annotation.objects.filter(in_hand, task=OuterRef("id")))
    tasks = layer.tasks.finished().filter(~pending, document__split__in=LEARNED_SPLITS)
    return tasks.exclude(id__in=checks.reserved(layer))


def is_held_out(group: str, document: str | None) -> bool:
    """By name alone, so that the answer never changes as gold grows."""
    digest = hashlib.blake2b((group or document or "").encode(), digest_size=4).digest()
    return int.from_bytes(digest) % HELD_OUT_EVERY == 0


def dev_ids(layer: Layer) -> list[int]:
    dev = layer.tasks.finished().filter(document__split=DEV).order_by("document_id")
    return list(dev.values_list("id", flat=True))


def parted(layer: Layer) -> tuple[list[int], list[int]]:
    """The ids of the tasks that the loop learns from, and of those that it holds out."""
    rows = learnable(layer).order_by("document_id")
    learned: list[int] = []
    held: list[int] = []
    for pk, group, name in rows.values_list("id", "document__group", "document__external_id"):
        (held if is_held_out(group, name) else learned).append(pk)
    if len(held) > len(learned):  # with so few groups, none can be spared yet
        learned, held = learned + held, []
    return learned, dev_ids(layer) + held


def sample(layer: Layer, task_ids: Sequence[int], *, seed: int = 0) -> dict[int, Record]:
    """As `read`, but what is too much for a routine is left out at random."""
    words = min(MOST_WORDS, MOST_WORDS_TIMES_LABELS // max(len(layer.label_set.active), 1))
    found = read(layer, random.Random(seed).sample(task_ids, len(task_ids)), words)
    return dict(sorted(found.items()))


def read(layer: Layer, task_ids: Iterable[int], words: float = float("inf")) -> dict[int, Record]:
    """These tasks' records in this order, until they have so many words."""
    found = {}
    for ids in in_chunks(task_ids, AT_ONCE):
        for chunk in records.chunks(layer, Task.objects.filter(id__in=ids)):
            for pk in (pk for pk in ids if pk in chunk):
                found[pk] = chunk[pk]
                words -= len(chunk[pk].tokens or ())
                if words <= 0:
                    return found
    return found


def current(layer: Layer, given: Iterable[Record]) -> list[Record]:
    """The records that have gold, without their spans of retired labels."""
    retired = layer.label_set.retired
    return [
        replace(record, spans=[span for span in record.spans if span.label not in retired], meta={})
        for record in given
        if record.spans is not None
    ]


def spans_in(given: Iterable[Record]) -> int:
    return sum(not span.unknown for record in given for span in record.spans or ())


def without_copies(held_out: Iterable[Record], learned: Iterable[Record]) -> list[Record]:
    """A text that was learned under another id would be scored from memory."""
    texts = {record.text for record in learned}
    return [record for record in held_out if record.text not in texts]
