"""Backups through the real program: between databases, and from earlier versions."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from annotation import __version__
from annotation.domain.backups import making, restoring
from annotation.domain.exporting import releases
from annotation.domain.taggers import versions
from tests.datasets import export, layer_of, native
from tests.history import lived_in
from tests.installation import PROGRAM, ROOT, Installation

FIXTURES = ROOT / "tests/fixtures"
VERSIONS = sorted({__version__, *(path.parent.name for path in FIXTURES.glob("*/backup.zip"))})

LATER = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("annotation", "{last}")]
    operations = [migrations.RunSQL("UPDATE annotation_document SET split = 'dev'")]
"""


def exported(installation):
    return installation.run("export", "notes", "-o", "-", "--format", "jsonl").stdout.decode()


def assert_holds(records, version):
    """A later version may say more about a document, but nothing else."""
    lines = (FIXTURES / version / "export.jsonl").read_text(encoding="utf-8").splitlines()
    for old, new in zip(map(json.loads, lines), records, strict=True):
        assert {key: new.get(key) for key in old} == old


def test_a_backup_goes_to_sqlite_and_back_to_this_runs_database(db, installation, tmp_path):
    expected = export(lived_in(), "jsonl")[0]
    making.make(tmp_path / "first")
    with Installation(tmp_path / "laptop", alone=True) as laptop:
        assert laptop.json("restore", tmp_path / "first")["releases"] == 2
        assert laptop.json("backup", tmp_path / "second")["taggers"] == 2
    installation.run("restore", tmp_path / "second")
    assert exported(installation) == expected


def test_a_backup_goes_through_a_pipe_and_tells_of_lost_files(installation, tmp_path):
    shutil.unpack_archive(FIXTURES / __version__ / "home.zip", tmp_path / "old")
    shutil.rmtree(tmp_path / "old/releases")
    with Installation(tmp_path / "old", alone=True) as old:
        made = old.run("backup", "-", status=3)
    assert b"had lost these folders: releases/" in made.stderr
    restore = [*PROGRAM, "restore", "-"]
    subprocess.run(restore, input=made.stdout, env=installation.env, check=True)
    assert_holds(map(json.loads, exported(installation).splitlines()), __version__)
    assert not list(installation.home.glob(".*"))


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", ["backup.zip", "project.zip"])
def test_each_versions_backup_opens(db, monkeypatch, version, name):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "annotation.site.settings")  # for the migrating
    restoring.restore(FIXTURES / version / name)
    layer = layer_of("notes")
    assert_holds(native(layer), version)
    assert versions.tag_text(versions.in_use(layer), "Ada saw Oslo")
    assert len(list(releases.records_of(layer.releases.get(name="before")))) == 4


@pytest.mark.parametrize("version", VERSIONS)
def test_each_versions_database_opens(tmp_path, version):
    shutil.unpack_archive(FIXTURES / version / "home.zip", tmp_path / "home")
    with Installation(tmp_path / "home", alone=True) as old:
        assert_holds(map(json.loads, exported(old).splitlines()), version)


def make_later(installation, folder):
    """Give the installation one more migration than this version has."""
    migrations = Path(shutil.copytree(ROOT / "annotation/migrations", folder / "later_migrations"))
    last = max(migrations.glob("0*.py")).stem
    (migrations / "9999_later.py").write_text(LATER.format(last=last))
    (folder / "later.py").write_text(
        "from annotation.site.settings import *\n"
        "MIGRATION_MODULES = {'annotation': 'later_migrations'}"
    )
    installation.env |= {"PYTHONPATH": f"{ROOT}:{folder}", "DJANGO_SETTINGS_MODULE": "later"}


def test_a_later_version_migrates_a_backup_and_copies_its_database_first(tmp_path):
    home = tmp_path / "home"
    shutil.unpack_archive(FIXTURES / __version__ / "home.zip", home)
    with Installation(home, alone=True) as later:
        make_later(later, tmp_path)
        later.run("restore", FIXTURES / __version__ / "project.zip", "--name", "copy")

    def splits(path):
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT DISTINCT project_id, split FROM annotation_document ORDER BY 1"
            return database.execute(query).fetchall()

    assert splits(home / "goldspan.sqlite3") == [(1, "dev"), (2, "dev")]
    assert [splits(path) for path in (home / "before-migration").iterdir()] == [[(1, "")]]
    with Installation(home, alone=True) as earlier:
        assert "newer Goldspan" in earlier.json("doctor", status=1)["error"]
