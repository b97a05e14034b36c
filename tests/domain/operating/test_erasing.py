import gzip
import io
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from annotation.domain.background import jobs
from annotation.domain.backups import tables
from annotation.domain.exporting import exports, releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.identity import people
from annotation.domain.importing import uploads
from annotation.domain.operating import erasing
from annotation.domain.taggers import versions
from annotation.models import Action, Job, Project, Role, Vocabulary, slack
from annotation.site import schema
from tagging.errors import InputError
from tests.building import add, api_for, make_layer, member, run_jobs
from tests.datasets import native, note
from tests.disputes import Judge, add_alike, gold_of, span
from tests.history import RARE, lived_in

pytestmark = pytest.mark.django_db(transaction=True)

CITY = "Ouagadougou"  # too long for the random letters of a salt to spell


def unpacked(content):
    if content.startswith(b"\x1f\x8b"):
        return gzip.decompress(content)
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(unpacked(archive.read(name)) for name in archive.namelist())
    return content


def places_of(word, home):
    """The tables, and the files by their bytes, that hold the word in either case."""
    files = [path for path in home.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        # Another program reads it: closing a file here would drop this process's locks on it.
        found = subprocess.run(
            ["grep", "-ils", word, database, f"{database}-wal"], stdout=subprocess.PIPE
        )
        places = {"database file" for _ in found.stdout.split()}
    else:
        places = set()
    for path in files:
        if word.lower().encode() in unpacked(path.read_bytes()).lower():
            places.add(path.relative_to(home).parts[0])
    for name, table in tables.every_table().items():
        if word.lower() in str(list(tables.read(table._base_manager.all()))).lower():
            places.add(name.removeprefix("annotation_"))
    return places


@pytest.fixture
def admin(transactional_db):
    return people.add_user(name="root", admin=True)


@pytest.fixture
def scattered(admin, settings):
    """A layer whose document "secret" has been copied to every place that there is."""
    if connection.vendor == "sqlite":  # some builds do by default what all must be made to do
        connection.cursor().execute("PRAGMA secure_delete=OFF")
    layer = lived_in(city=CITY)
    run_jobs(routines=True)
    Vocabulary.objects.update(serialized=RARE)  # as if the word had been frequent
    uploads.keep([uploads.pasted(RARE)], by=admin)
    for folder in (settings.HOME / "cache", schema.copies(), versions.root() / ".draft"):
        folder.mkdir(exist_ok=True)
        (folder / "copy").write_text(RARE)
    assert places_of(RARE, settings.HOME) >= {
        *("document", "annotation", "conflict", "goldspan", "job", "vocabulary"),
        *("uploads", "exports", "releases", "taggers", "cache", "before-migration"),
    }
    return layer


def finish(client, path, confirm):
    assert client.post(f"/api/v1/{path}", {"confirm": "yes"}).status_code == 400
    answer = client.post(f"/api/v1/{path}", {"confirm": confirm})
    run_jobs()
    job = client.get(answer["Location"]).json()
    assert job["state"] == "done", job
    return job["result"]


def test_an_erased_document_leaves_no_byte_behind(scattered, settings):
    layer = scattered
    rest = [each for each in native(layer) if each["id"] != "secret"]
    task = layer.tasks.get(document__external_id="secret")
    lead = api_for(member(layer, "lead", Role.ADMIN))
    result = finish(lead, f"tasks/{task.id}/erase", "secret")

    assert places_of(RARE, settings.HOME) == set()
    assert result["releases"] == ["after (entities)"]
    assert "hmm-2 (entities)" in result["taggers"] and "hmm-1 (entities)" not in result["taggers"]
    assert native(layer) == rest
    assert releases.archive_of(layer.releases.get()).is_file()
    assert versions.in_use(layer) is None
    with pytest.raises(InputError, match="withdrawn"):
        releases.new_job(layer=layer, name="after", options=ExportOptions("jsonl"))
    run_jobs(routines=True)
    assert list(Job.objects.filter(state="failed").values_list("error")) == []


def test_a_deleted_project_leaves_no_byte_behind(scattered, admin, settings):
    other = make_layer("other")
    add(other, "This one stays")
    kept = native(other)
    client = api_for(admin)
    client.get(f"/api/v1/releases/{scattered.releases.first().id}/download").close()
    lead = api_for(member(scattered, "lead", Role.ADMIN))
    assert lead.post("/api/v1/projects/notes/delete", {"confirm": "notes"}).status_code == 403
    result = finish(client, "projects/notes/delete", "notes")

    assert places_of(RARE, settings.HOME) == places_of(CITY, settings.HOME) == set()
    assert result["releases"] == ["before (entities)", "after (entities)"]
    assert [project.slug for project in Project.objects.all()] == ["other"]
    assert native(other) == kept
    assert Action.objects.get(verb="release:downloaded").data["of"] == "notes"
    browser = Client()
    browser.force_login(admin)
    page = browser.get("/audit/?show=downloads").text
    assert 'notes <span class="pill">deleted' in page and "before" in page.split("<tbody>")[1]


def test_a_step_that_began_in_an_erased_document_stands_elsewhere(layer, admin):
    add_alike(layer, 2)
    judge = Judge(layer)
    first, second = judge.conflicts()
    made = judge.decide(first, span(8, 10), alike=[second["id"]])
    finish(api_for(admin), f"tasks/{first['task']}/erase", first["document"])
    assert [quote for quote, *_ in gold_of(layer)[0]] == ["Ada", "Bo"]
    assert judge.undo(made)["undone"] == 1


def test_the_loop_trains_again_once_its_tagger_is_withdrawn(layer, admin):
    add(layer, *(note(f"Ada saw {n}", (0, 3, "PER"), id=f"n{n}") for n in range(40)), "Open")
    run_jobs(routines=True)
    learned = min(versions.learned_ids(versions.in_use(layer)))
    task = layer.tasks.get(document__external_id=learned)
    finish(api_for(admin), f"tasks/{task.id}/erase", learned)
    run_jobs(routines=True)
    assert learned not in versions.learned_ids(versions.in_use(layer))


def test_erasing_waits_for_a_job_that_has_read_the_text(layer, admin, settings):
    add(layer, {"id": "secret", "text": RARE})
    slow = exports.new_job(layer=layer, options=ExportOptions("jsonl"))
    slow.state, slow.started = "running", timezone.now()
    slow.save()

    def write_late():
        (exports.root() / str(slow.id)).mkdir(parents=True)
        (exports.root() / str(slow.id) / "late.jsonl").write_text(RARE)
        Job.objects.filter(id=slow.id).update(state="done")
        connection.close()

    (late := threading.Timer(0.5, write_late)).start()
    document = layer.project.documents.get()
    job = jobs.run_here(erasing.erasure(document=document, confirm="secret", by=admin))
    late.join()
    assert (job.state, places_of(RARE, settings.HOME)) == ("done", set())


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite's whole file is rewritten")
@pytest.mark.parametrize("large", [False, True])
def test_postgresql_rewrites_a_table_or_names_it(layer, admin, monkeypatch, large):
    def file_of_documents():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_relation_filenode('annotation_document')")
            return cursor.fetchone()

    monkeypatch.setattr(slack, "LARGEST", 0 if large else 2**40)
    monkeypatch.setattr(slack, "PATIENCE", "0")  # without end, so autovacuum cannot get in the way
    add(layer, {"id": "secret", "text": RARE})
    before = file_of_documents()
    result = finish(api_for(admin), f"tasks/{layer.tasks.get().id}/erase", "secret")
    assert ("annotation_document" in result["not_rewritten"]) == large
    assert (file_of_documents() == before) == large


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite's statistics quote nothing")
def test_postgresqls_planner_forgets_the_last_project(layer, admin, monkeypatch):
    def samples():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_relation_filenode('pg_statistic'), count(*) FROM pg_stats"
                " WHERE concat(histogram_bounds, most_common_vals) LIKE %s",
                [f"%{RARE}%"],
            )
            return cursor.fetchone()

    monkeypatch.setattr(slack, "PATIENCE", "0")
    add(layer, f"{RARE} came", f"{RARE} left")
    connection.cursor().execute("ANALYZE annotation_document")
    file, quoting = samples()
    assert quoting
    finish(api_for(admin), "projects/notes/delete", "notes")
    new_file, quoting = samples()
    assert not quoting and new_file != file
