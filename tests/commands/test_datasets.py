"""The real program's exit statuses and --json keys."""

import json
import subprocess
import sys
import zipfile

from tests.datasets import POLICY, POLICY_BIO, jsonl, note


def test_import_and_export_say_how_they_went(installation, tmp_path):
    source, sheet, out = tmp_path / "a.jsonl", tmp_path / "b.csv", tmp_path / "out.conll"
    nested = note("Bank of Riga ", (0, 13, "ORG"), (8, 12, "LOC"), id="bank")
    source.write_text(jsonl(POLICY, nested) + "{\n")
    report = installation.json("import", "notes", source, status=3)
    assert (report["documents"], report["spans"], report["skipped"]) == (2, 4, 0)
    for what, line in (("adjusted", 2), ("rejected", 3)):
        (remark,) = report[what]
        assert (remark["file"], remark["line"], bool(remark["reason"])) == ("a.jsonl", line, True)

    sheet.write_text("Ref,Said,When\nbank,Łódź,03/04/2026\n")
    columns = ["--column", "text=Said", "--column", "id=Ref", "--column", "time=When"]
    installation.run("import", "notes", sheet, *columns, "--day-first", "--successors")

    report = installation.json("export", "notes", "-o", out, status=3)
    assert (report["documents"], report["spans"], report["unfinished"]) == (1, 2, 1)
    assert (report["rejected"][0]["id"], out.read_text()) == ("bank", POLICY_BIO)
    installation.env["LC_ALL"] = "C"
    piped = installation.run("export", "notes", "-o", "-", "--format", "jsonl", "--filter", "q=ód")
    assert [json.loads(piped.stdout)[key] for key in ("text", "time")] == ["Łódź", "2026-04-03"]

    installation.run("export", "notes", "-o", "-", "--json", status=2)
    installation.run("export", "notes", "-o", tmp_path / "o.jsonl", "--scheme", "io", status=2)
    assert "no project" in installation.json("export", "none", "-o", out, status=1)["error"]


def test_splits_are_taken_from_the_names_of_files_when_asked_for(installation, tmp_path):
    paths = tmp_path / "en-train.conll", tmp_path / "en-test.conll"
    for path, city in zip(paths, ("Oslo", "Riga"), strict=True):
        path.write_text(f"{city}\tB-LOC\n")
    assert b"--split named" in installation.run("import", "notes", *paths, "--dry-run").stderr
    assert b"--split" not in installation.run("import", "notes", *paths, "--split", "named").stderr
    exported = installation.run("export", "notes", "-o", "-", "--split", "test")
    assert exported.stdout == b"Riga\tB-LOC\n\n"


def test_a_release_is_given_again_as_it_was(installation, tmp_path):
    source = tmp_path / "a.jsonl"
    source.write_text(jsonl(*(POLICY | {"id": n, "group": n // 2} for n in range(20))))
    installation.run("import", "notes", source)
    report = installation.json("split", "notes", "--test", "0.2")
    assert report["splits"] == {"train": 14, "dev": 2, "test": 4}
    assert report["leakage"]["entities"]["duplicates"]["count"] == 16
    said = installation.run(
        "release", "notes", "v1", "--scheme", "bioes", "-o", tmp_path / "v1.zip"
    )
    assert said.stdout.startswith(b"split  lost to open conflicts")
    assert installation.json("release", "notes", "v1", "-o", tmp_path / "v1")["again"]
    with zipfile.ZipFile(tmp_path / "v1.zip") as first:
        assert {name: first.read(name) for name in first.namelist()} == {
            path.name: path.read_bytes() for path in (tmp_path / "v1").iterdir()
        }
    installation.run("release", "notes", "v1", "--scheme", "io", status=1)


# The program, which is sent SIGTERM when it first reports progress with a batch stored.
INTERRUPTED = """
import os, signal, tqdm
from annotation.commands import main

def update(bar, step):
    from annotation.models import Document
    if Document.objects.exists():
        os.kill(os.getpid(), signal.SIGTERM)

tqdm.tqdm.update = update
main()
"""


def test_an_interrupted_import_says_so_and_a_rerun_completes_it(installation, tmp_path):
    source = tmp_path / "rows.jsonl"
    source.write_text(jsonl(*({"text": f"row {n}"} for n in range(5000))))
    command = [sys.executable, "-c", INTERRUPTED, "import", "rows", source, "--json"]
    stopped = subprocess.run(command, env=installation.env, capture_output=True)
    assert stopped.returncode == 1
    assert "interrupted" in json.loads(stopped.stdout)["error"]
    report = installation.json("import", "rows", source)
    assert report["skipped"] and report["documents"]
    assert report["documents"] + report["skipped"] == 5000
