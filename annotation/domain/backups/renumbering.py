"""New ids for an archived project's rows, so that it can stand beside other projects.

Each table's ids all grow by one amount, which keeps their order and needs no memory. Foreign keys
are found from the models. Ids inside text and JSON cannot be, and `INSIDE` lists them.
"""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from django.db.models import F
from django.db.models.functions import Substr
from django.utils import timezone

from annotation.domain.adjudicating import conflicts
from annotation.domain.annotating import ordering
from annotation.domain.backups import tables
from annotation.domain.backups.file import Backup, Folder
from annotation.domain.backups.tables import Row, Table
from annotation.domain.exporting import releases
from annotation.domain.identity import people
from annotation.domain.walking import id_chunks
from annotation.models import (
    Action,
    Addition,
    Annotation,
    Batch,
    Conflict,
    Decision,
    Document,
    Job,
    Label,
    Outlook,
    Project,
    Release,
    Suggestion,
    Suspicion,
    TaggerVersion,
    Task,
    Tokenization,
    User,
    bulk,
)
from annotation.models.packing import to_json

NewId = Callable[[Table, Any], Any]
Rewrite = Callable[[NewId, Any], Any]


def _ids(table: Table) -> Rewrite:
    """An id, or a list of them. Anything else, such as a name under the same key, stays."""

    def rewrite(new: NewId, value: Any) -> Any:
        if isinstance(value, list):
            return [rewrite(new, each) for each in value]
        return new(table, value) if type(value) is int else value

    return rewrite


def _spaced(table: Table) -> Rewrite:
    return lambda new, text: " ".join(pk and str(new(table, int(pk))) for pk in text.split(" "))


def _spans(new: NewId, rows: Any) -> Any:
    if not isinstance(rows, list):
        return rows
    return [[start, end, new(Label, label), *details] for start, end, label, *details in rows]


def _readings(new: NewId, readings: Any) -> Any:
    return [[_spans(new, spans), [str(new(User, int(pk))) for pk in by]] for spans, by in readings]


def _basis(new: NewId, basis: str) -> str:
    version, _, tokenization = basis.partition(".")
    return basis and f"{version}.{new(Tokenization, int(tokenization))}"


def _keys(rewrites: Mapping[str, Rewrite]) -> Rewrite:
    """Some keys of an object, or of each object in a list."""

    def rewrite(new: NewId, value: Any) -> Any:
        if isinstance(value, list):
            return [rewrite(new, each) for each in value]
        if not isinstance(value, dict):
            return value
        return value | {key: rewrites[key](new, value[key]) for key in rewrites.keys() & value}

    return rewrite


def _json(rewrite: Rewrite) -> Rewrite:
    return lambda new, text: text and to_json(rewrite(new, msgspec.json.decode(text)))


_PACKED = _json(_spans)
_CONTRACT = _keys({"tokenization": _keys({"id": _ids(Tokenization)})})
# What these keys mean in an action's data, and in a job's parameters and result.
_NAMED: dict[str, Rewrite] = {
    **dict.fromkeys(["label", "labels", "into"], _ids(Label)),
    **dict.fromkeys(["job", "import"], _ids(Job)),
    **dict.fromkeys(["step", "since"], _ids(Action)),
    **dict.fromkeys(["examples", "problems"], _keys({"task": _ids(Task)})),
    "annotator": _ids(User),
    "batch": _ids(Batch),
    "conflict": _ids(Conflict),
    "release": _ids(Release),
    "change": _keys({"import": _ids(Job)}),
}
_OF_TASK = {"imported": _PACKED, "unasked": _spaced(Label)}
INSIDE: dict[Table, dict[str, Rewrite]] = {
    Action: {"data": _json(_keys(_NAMED | {"added": _spans, "removed": _spans}))},
    Addition: {
        "annotators": _spaced(User),
        "before_gold": _json(_keys(_OF_TASK)),
    },
    Annotation: {"spans": _PACKED, "dismissed": _PACKED, "unasked": _spaced(Label)},
    Conflict: {"readings": _json(_readings), "proposal": _PACKED, "labels": _spaced(Label)},
    Decision: {"spans": _PACKED, "weighed": _PACKED, "spared": _PACKED},
    Job: {"params": _json(_keys(_NAMED)), "result": _json(_keys(_NAMED))},
    Outlook: {"begun": _ids(Action), "seen": _ids(Action)},
    Release: {
        "manifest": _json(_keys({"labels": _keys({"id": _ids(Label)}), "contract": _CONTRACT}))
    },
    Suggestion: {"spans": _PACKED, "basis": _basis},
    Suspicion: {"spans": _PACKED, "suggested": _PACKED},
    TaggerVersion: {
        "labels": _json(lambda new, ids: {name: new(Label, pk) for name, pk in ids.items()}),
        "contract": _json(_CONTRACT),
    },
    Task: _OF_TASK,
}


class Renumbering:
    def __init__(self, backup: Backup) -> None:
        """Sets the new ids aside, so that others can go on adding rows."""
        self._backup = backup
        self._users: dict[int, int] = {}
        self._shifts: dict[Table, int] = {}
        for name, table in tables.every_table().items():
            held = backup.manifest.tables.get(name)
            if held and held.rows and tables.is_numbered(table) and table is not User:
                self._shifts[table] = _set_aside(table, held.first, held.last)

    def find_users(self) -> None:
        """They are known by name, as in an import. New ones have no login."""
        for rows in self._backup.rows(User._meta.db_table):
            users = people.named([row["username"] for row in rows])
            self._users |= {row["id"]: users[row["username"]].id for row in rows}

    def new_id(self, table: Table, old: Any) -> Any:
        if table is User:
            return old and self._users.get(old, 0)
        return old and old + self._shifts.get(table, 0)

    def apply(self, table: Table, rows: list[Row]) -> None:
        keys = tables.references(table) | ({"id": table} if tables.is_numbered(table) else {})
        for row in rows:
            for column, target in keys.items():
                row[column] = self.new_id(target, row[column])
            for column, rewrite in INSIDE.get(table, {}).items():
                row[column] = rewrite(self.new_id, row[column])
            if table is TaggerVersion and row["tagger"] == TaggerVersion.IMPORTED:
                row["name"] = self._renamed(Job, row["name"], at=-1)

    def name_of(self, folder: Folder) -> str:
        table = Release if folder.root == releases.root().name else TaggerVersion
        return self._renamed(table, folder.name, at=0)

    def derive_again(self, project: Project) -> None:
        """What was worked out from the old ids."""
        as_imported = [Batch.Order.AUTO, Batch.Order.IMPORT]
        in_order = Task.objects.filter(layer__project=project, batch__order__in=as_imported)
        onward = ordering.position(Batch.Order.IMPORT, self._shifts.get(Document, 0))
        in_order.update(position=F("position") + onward)
        phrase = Substr("task__document__text", F("start") + 1, F("end") - F("start"))
        for ids in id_chunks(Conflict.objects.filter(layer__project=project)):
            rows = Conflict.objects.filter(id__in=ids).values_list(
                "id", phrase, "start", "readings"
            )
            bulk.update(Conflict, {pk: {"signature": _signature(*rest)} for pk, *rest in rows})
        for job in project.jobs.filter(kind=releases.make_release.name, result__has_key="id"):
            job.result = _keys({"id": _ids(Release)})(self.new_id, job.result)
            job.save(update_fields=["result"])
        unfinished = project.jobs.filter(state__in=Job.ACTIVE)
        unfinished.update(state=Job.State.CANCELLED, finished=timezone.now())

    def _renamed(self, table: Table, name: str, at: int) -> str:
        parts = name.split("-")
        if parts[at].isdecimal():
            parts[at] = str(self.new_id(table, int(parts[at])))
        return "-".join(parts)


def _set_aside(table: Table, first: int, last: int) -> int:
    """The amount that takes the ids from `first` to `last` past all that have been used."""

    def shift(used: int) -> int:
        return max(0, used + 1 - first)

    return shift(tables.advance_ids(table, lambda used: last + shift(used)))


def _signature(phrase: str, start: int, readings: str) -> str:
    return conflicts.signature(phrase, start, [spans for spans, _ in msgspec.json.decode(readings)])
