"""The "uncertain" order: groups that the tagger is least sure of trade places with the rest."""

import random
from collections import defaultdict
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from msgspec.structs import replace

from annotation.domain.annotating import ordering
from annotation.domain.annotating.ordering import GROUP_ROOM
from annotation.domain.taggers import lessons, versions
from annotation.models import Annotation, Batch, TaggerVersion, Task
from tagging.splits import TEST

# The tagger reads the front of the queue, and some stretches from anywhere behind it.
STRETCH, STRETCHES = 200, 9
MOST_WORDS = 100_000


class Member(NamedTuple):
    id: int
    position: int
    split: str
    begun: bool


def reorder(batch: Batch, version: TaggerVersion) -> int:
    """Gives how many groups were weighed. One that someone has begun keeps its place."""
    from tagging.selection import by_uncertainty

    pool = lessons.read(batch.layer, _pool(batch, random.Random(version.name)), MOST_WORDS)
    group_of = {pk: record.group or pk for pk, record in pool.items()}
    groups = _groups(batch, group_of)
    free = [pk for pk in pool if group_of[pk] in groups]
    # Choosing a group chooses all of it, so one with any test document is left to chance.
    by_chance = {
        group
        for group, members in groups.items()
        if any(member.split not in lessons.LEARNED_SPLITS for member in members)
    }
    records = [replace(pool[pk], split=TEST if group_of[pk] in by_chance else "") for pk in free]
    ranked = by_uncertainty(records, versions.load(version), seed=version.id) if free else []
    order = dict.fromkeys(group_of[free[at]] for at in ranked)
    slots = sorted(min(each.position for each in groups[group]) // GROUP_ROOM for group in order)
    ordering.move(
        {
            member.id: slot * GROUP_ROOM + member.position % GROUP_ROOM
            for group, slot in zip(order, slots, strict=True)
            for member in groups[group]
        }
    )
    return len(order)


def _pool(batch: Batch, chance: random.Random) -> list[int]:
    queue = batch.tasks.queued()
    ids = queue.values_list("id", flat=True)
    whole = list(ids[: STRETCH * (STRETCHES + 1) + 1])
    pool = set(whole)
    if len(whole) > STRETCH * (STRETCHES + 1):
        places = queue.values_list("position", flat=True)
        first, last = places.first() or 0, places.last() or 0
        pool = set(whole[:STRETCH])
        for _ in range(STRETCHES):
            pool.update(ids.filter(position__gte=chance.randint(first, last))[:STRETCH])
    # The very next tasks are always weighed, however long the documents are.
    return list(dict.fromkeys([*whole[:20], *chance.sample(sorted(pool), len(pool))]))


def _groups(batch: Batch, group_of: dict[int, str | int]) -> dict[str | int, list[Member]]:
    """All the tasks in the batch of these tasks' groups, for the groups that nobody has begun."""
    names = {group for group in group_of.values() if isinstance(group, str)}
    documents = batch.layer.project.documents.filter(group__in=names).exclude(group="")
    sources: list[QuerySet[Task]] = [
        batch.layer.tasks.filter(document__in=documents, batch=batch),
        Task.objects.filter(id__in=[pk for pk, group in group_of.items() if group == pk]),
    ]
    groups: dict[str | int, list[Member]] = defaultdict(list)
    for tasks in sources:
        rows = tasks.annotate(begun=Exists(Annotation.objects.filter(task=OuterRef("id"))))
        columns = ("document__group", "id", "position", "document__split", "begun")
        for group, pk, position, split, begun in rows.values_list(*columns):
            groups[group or pk].append(Member(pk, position, split, begun))
    return {name: members for name, members in groups.items() if not any(m.begun for m in members)}
