"""A project's splits: making them, and placing the documents that arrive afterwards."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from django.db import transaction
from django.db.models import Count, QuerySet
from msgspec.structs import replace

from annotation.domain.actions import log
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.setup import projects
from annotation.domain.walking import in_chunks
from annotation.models import Document, Job, Project, Splitting, User
from tagging import splits
from tagging.records import Record
from tagging.splits import DEV, HELD, TEST, TRAIN, Edges, Frozen, Member

NAMES = (TRAIN, DEV, TEST, HELD, "")
UPDATED_AT_ONCE = 5000
MOST_REMEMBERED = 50_000  # groups, after which an import looks them up again, as the next would


class SplitOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    test: float = 0.1
    dev: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        splits.check_shares(self.test, self.dev)


def new_job(*, project: Project, options: SplitOptions, by: User | None = None) -> Job:
    return split_project.new(project=project, by=by, params=msgspec.to_builtins(options))


@jobs.job("Split")
def split_project(job: Job, progress: jobs.Progress) -> jobs.Result:
    """Every document takes its split at once: half a new split would leak into the old one."""
    project = jobs.project_of(job)
    members = dict(_members(project.documents.all()))
    progress(0.3)
    assigned = splits.assign(members.values(), **job.params)
    edges = splits.edges_of(each._replace(split=assigned[each.key]) for each in members.values())
    moving = defaultdict(list)
    for pk, member in members.items():
        if member.split != assigned[member.key]:
            moving[assigned[member.key]].append(pk)
    progress(0.7)
    counts = Counter(assigned.values())
    was_split = (members[pk].split not in ("", HELD) for ids in moving.values() for pk in ids)
    result = {
        "documents": len(members),
        "splits": {split: counts[split] for split in (TRAIN, DEV, TEST)},
        "moved": sum(was_split),
    }
    with transaction.atomic():
        projects.lock(project)
        if project.documents.count() != len(members):
            raise Clash("Documents are being imported or removed. Split when that has ended.")
        for split, ids in moving.items():
            for chunk in in_chunks(ids, UPDATED_AT_ONCE):
                Document.objects.filter(id__in=chunk).update(split=split)
        Splitting.objects.filter(project=project).delete()
        Splitting.objects.create(project=project, options=job.params, by=job.by, **_columns(edges))
        for layer in project.layers.all():
            log("documents:split", by=job.by, layer=layer, **job.params)
        return jobs.conclude(job, result)


def counts(project: Project) -> dict[str, int]:
    """How many documents each split has, the held ones and those with no split among them."""
    documents = project.documents.filter(split__in=NAMES)  # all of them, by the index
    found = dict(documents.values_list("split").annotate(n=Count("*")).order_by())
    return {split: found.get(split, 0) for split in NAMES}


def last_made(project: Project) -> Splitting | None:
    return Splitting.objects.filter(project=project, options__isnull=False).first()


def forget_edges(project: Project) -> None:
    """Call this on changing splits that came with the files. Those made here stay frozen."""
    Splitting.objects.filter(project=project, options__isnull=True).delete()


class Placer:
    """Gives the new documents of one import their splits, reading only what their groups need."""

    def __init__(self) -> None:
        self._frozen: Frozen | None = None
        self._made: int | None = None  # the split that it follows
        self._looked_up = {""}

    def place(self, project: Project, records: Sequence[Record]) -> Sequence[Record]:
        named = {each.group for each in records if each.split and each.group}
        if named and last_made(project):
            # A frozen split outranks the one that a file names for a late document.
            known = set(project.documents.filter(group__in=named).values_list("group", flat=True))
            records = [replace(each, split="") if each.group in known else each for each in records]
        members = [Member(at, each.group, each.time, each.split) for at, each in enumerate(records)]
        placed = {}
        if arriving := [member for member in members if not member.split]:
            frozen = self._follow(project)
            if len(self._looked_up) > MOST_REMEMBERED:
                frozen.forget()
                self._looked_up = {""}
            groups = {member.group for member in arriving} - self._looked_up
            self._looked_up |= groups
            stored = project.documents.filter(group__in=groups).exclude(group="")
            found = stored.values_list("group", "split").distinct()
            frozen.learn(Member(None, group, None, split) for group, split in found)
            frozen.learn(members)
            placed = frozen.place(arriving)
        if len(arriving) < len(members):
            forget_edges(project)
            if self._frozen:
                self._frozen.learn(members)
        # Where the splits came with the files, none is put in train: no split is learned from too.
        unasked = ("", TRAIN) if self._made is None else ("",)
        return [
            record if placed.get(at, "") in unasked else replace(record, split=placed[at])
            for at, record in enumerate(records)
        ]

    def _follow(self, project: Project) -> Frozen:
        """The project's splits, read again only if an admin has split it since the last batch."""
        row = Splitting.objects.filter(project=project).first()
        made = row.id if row and row.options else None
        if self._frozen is None or made != self._made:
            self._frozen = Frozen(_edges(row or _measure(project)))
            self._made, self._looked_up = made, {""}
        return self._frozen


def _measure(project: Project) -> Splitting | None:
    """The edges of splits that came with the files, kept until a file brings more."""
    if not project.documents.filter(split=TEST).exists():
        return None
    members = (member for _, member in _members(project.documents.exclude(split="")))
    return Splitting.objects.create(project=project, **_columns(splits.edges_of(members)))


def _columns(edges: Edges | None) -> dict[str, object]:
    return edges._asdict() if edges else {}


def _edges(row: Splitting | None) -> Edges | None:
    if row is None or row.dev_from is None or row.held_from is None:
        return None
    return Edges(row.dev_from, row.held_from, bool(row.by_time))


def _members(documents: QuerySet[Document]) -> Iterator[tuple[int, Member]]:
    """A successor and its predecessor that have no group are a group of their own."""
    corrected = documents.filter(predecessor__isnull=False, group="")
    kin: dict[int, str] = {}
    for pk, earlier in corrected.order_by("id").values_list("id", "predecessor_id"):
        kin[pk] = kin[earlier] = kin.get(earlier, f"\0{earlier}")
    rows = documents.values_list("id", "external_id", "group", "time", "split")
    for pk, name, group, time, split in rows.iterator():
        yield pk, Member(name, group or kin.get(pk, ""), time or None, split)
