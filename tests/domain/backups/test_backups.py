import re
import zipfile

import msgspec
import pytest
from django.db import models

from annotation.domain.adjudicating import gold, steps, trail
from annotation.domain.backups import making, renumbering, restoring, tables
from annotation.domain.exporting import releases
from annotation.domain.importing import undoing
from annotation.domain.setup import projects
from annotation.domain.taggers import pretagging, versions
from annotation.models import Conflict, Job, Project, Suspicion, User
from tagging.errors import InputError
from tests.building import add, make_layer
from tests.datasets import finished, layer_of, native
from tests.history import exports_of, lived_in

pytestmark = pytest.mark.django_db


def every_row():
    return {
        name: list(tables.read(t._base_manager.all())) for name, t in tables.every_table().items()
    }


def wipe(settings, tmp_path):
    for table in tables.every_table().values():
        tables.delete(table, table._base_manager.all())
    settings.HOME = tmp_path / "elsewhere"
    settings.HOME.mkdir()


def files_in(home):
    kept = [*home.glob("releases/*/*"), *home.glob("taggers/*/*")]
    return {path.relative_to(home): path.read_bytes() for path in kept}


def history_of(layer):
    tasks = layer.tasks.order_by("id")
    told = str([msgspec.to_builtins(trail.of_task(task)) for task in tasks])
    return re.sub(r"'(id|step)': \d+", "", told)


def test_a_backup_brings_back_every_row_and_file(settings, tmp_path):
    lived_in()
    rows, files = every_row(), files_in(settings.HOME)
    making.make(path := tmp_path / "backup")
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="already has projects"):
        restoring.restore(path)
    assert every_row() == rows

    wipe(settings, tmp_path)
    restoring.restore(path)
    restored = every_row()
    assert "backup:restored" in restored["annotation_action"].pop()
    assert restored == rows
    assert len(files) == 12 and files_in(settings.HOME) == files
    assert add(layer_of("notes"), "New rows find free ids.")["documents"] == 1


def test_a_backup_replaces_only_a_backup(tmp_path):
    for _ in range(2):
        making.make(tmp_path / "backup")
    (tmp_path / "notes").write_text("Months of work")
    with pytest.raises(InputError, match="not a backup"):
        making.make(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "Months of work"


def test_a_backup_is_not_replaced_by_one_project_or_by_an_empty_installation(settings, tmp_path):
    project = make_layer().project
    making.make(path := tmp_path / "backup")
    whole = path.read_bytes()
    with pytest.raises(InputError, match="backup of everything"):
        making.make(path, project)
    wipe(settings, tmp_path)
    with pytest.raises(InputError, match="this installation has none"):
        making.make(path)
    assert path.read_bytes() == whole


def test_a_restore_leaves_another_databases_home_alone(settings, tmp_path):
    making.make(path := tmp_path / "backup")
    (versions.root() / "1").mkdir(parents=True)
    with pytest.raises(InputError, match="of another database"):
        restoring.restore(path)


def test_a_damaged_backup_is_refused_or_gives_the_same(settings, tmp_path):
    add(make_layer(), "Ada met Bo")
    making.make(path := tmp_path / "backup")
    whole, documents = path.read_bytes(), every_row()["annotation_document"]
    wipe(settings, tmp_path)
    for at in range(0, len(whole), len(whole) // 30):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                restoring.restore(path)
            except InputError as error:
                assert "damaged" in str(error)
                assert not any(every_row().values())
            else:  # the byte was one that means nothing, such as a member's date
                assert len(damaged) == len(whole)
                assert every_row()["annotation_document"] == documents
                for table in tables.every_table().values():
                    tables.delete(table, table._base_manager.all())


@pytest.mark.parametrize(
    ("member", "old", "new", "words"),
    [
        ("manifest.json", b'"migrations":[', b'"migrations":["9999_later",', "newer"),
        ("manifest.json", b'"external_id"', b'"other"', "not as its migrations say"),
        ("manifest.json", b'"tagger.zip"', b'"../tagger.zip"', "damaged"),
        ("tables/annotation_document.jsonl", b'"Acme"', b'""', "refuses"),
    ],
)
def test_a_restore_that_fails_leaves_nothing(settings, tmp_path, member, old, new, words):
    lived_in()
    making.make(tmp_path / "backup")
    with (
        zipfile.ZipFile(tmp_path / "backup") as good,
        zipfile.ZipFile(tmp_path / "bad", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(old, new if name == member else old))
    wipe(settings, tmp_path)
    with pytest.raises(InputError, match=words):
        restoring.restore(tmp_path / "bad")
    assert not any(every_row().values())
    assert list(settings.HOME.iterdir()) == []


def test_an_archived_project_stands_beside_others_with_its_history(settings, tmp_path):
    layer = lived_in()
    add(make_layer("private"), "Of another project")
    User.objects.filter(username="ann").update(is_admin=True)
    exported, history = exports_of(layer), history_of(layer)
    released = releases.archive_of(layer.releases.get(name="after")).read_bytes()
    names = versions.names_now(versions.in_use(layer))
    making.make(path := tmp_path / "archive", layer.project)
    with zipfile.ZipFile(path) as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert b"Ada met Bo" in held and b"another project" not in held and b"md5$" not in held

    wipe(settings, tmp_path)
    User.objects.create(username="judge")
    other = lived_in(people=("bob", "cy"))
    others = exports_of(other)
    with pytest.raises(InputError, match="--name"):
        restoring.restore(path)
    _, project = restoring.restore(path, name="Moved")

    moved = project.layers.get()
    assert (exports_of(moved), history_of(moved), exports_of(other)) == (exported, history, others)
    assert not project.memberships.exists()
    assert not User.objects.filter(is_admin=True).exists()
    assert not User.objects.get(username="ann").has_usable_password()
    assert {user.username for user in moved.batches.get().people.all()} == {"ann", "bob"}
    assert releases.archive_of(moved.releases.get(name="after")).read_bytes() == released
    own = set(moved.labels.values_list("id", flat=True))
    assert {each["id"] for each in moved.releases.last().manifest["labels"]} <= own
    tagger = versions.in_use(moved)
    assert versions.names_now(tagger) == names and versions.tag_text(tagger, "Ada saw Oslo")
    assert not pretagging.lacking(tagger, moved.tasks.exclude(state="done")).exists()
    assert moved.label_set.unpack(Suspicion.objects.get(layer=moved).suggested)[0].label == "ORG"

    derived = Conflict.objects.filter(layer=moved, open=True).order_by("id")
    columns = derived.values_list("readings", "signature", "labels")
    stored = list(columns.all())
    derived.update(readings="[]")
    gold.refresh(moved, list(moved.tasks.values_list("id", flat=True)))
    assert len(stored) == 3 and list(columns.all()) == stored

    step = moved.actions.filter(verb="conflict:decided").last()
    assert step.decisions.get().conflict_id == step.data["conflict"]
    assert steps.undo(step=step, by=None).undone == 1
    suggested = project.jobs.get(params__options__as="suggestions")
    assert moved.taggers.get(tagger="imported").name == f"import-{suggested.id}"
    gave_gold = project.jobs.get(additions__task__document__external_id="late")
    finished(undoing.new_job(imported=gave_gold))
    assert "spans" not in next(each for each in native(moved) if each["id"] == "late")
    assert not Job.objects.filter(project=project, routine=True).exists()


def test_an_archive_restores_beside_its_own_original(tmp_path):
    layer = lived_in()
    making.make(tmp_path / "archive", layer.project)
    restoring.restore(tmp_path / "archive", name="copy")
    assert exports_of(projects.find("copy").layers.get()) == exports_of(layer)


# A column that may hold ids goes in `renumbering.INSIDE`. One that holds none goes here.
WITHOUT_IDS = {
    "project": "description",
    "tokenization": "settings libraries",
    "layerchange": "note",
    "guideline": "text",
    "label": "description examples choices attributes gaps",
    "document": "text meta supplied",
    "addition": "before_meta",
    "splitting": "options",
    "segmentation": "segments",
    "vocabulary": "serialized",
    "annotation": "note returned",
    "decision": "reason",
    "goldspan": "details",
    "suspicion": "reason",
    "taggerversion": "settings data scores note",
    "job": "error",
}


def test_every_free_column_of_a_project_is_known_to_hold_ids_or_not():
    unknown = [
        f"{name}.{field.name}"
        for table in tables.ways_to_project()
        if (name := table._meta.model_name) not in making.NOT_ARCHIVED
        for field in table._meta.concrete_fields
        if isinstance(field, models.TextField | models.JSONField)
        and field.name
        not in {*renumbering.INSIDE.get(table, ()), *WITHOUT_IDS.get(name, "").split()}
    ]
    assert unknown == []


def test_every_table_belongs_to_a_project_or_is_known_not_to():
    apart = set(tables.every_table().values()) - {Project, *tables.ways_to_project()}
    names = {table._meta.model_name for table in apart}
    assert names == {"user", "apitoken", "identity", "loginattempt", "normalization"}
