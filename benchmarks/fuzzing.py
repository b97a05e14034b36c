"""Damages sample files at random, and checks that each parser only ever rejects them clearly.

    python -m benchmarks.fuzzing [--seconds 600] [--seed 0] [TARGET ...]

A target is a format, or one of labelstudio-csv, zip, conlleval, patterns and values (dates and
numbers). The seconds are CPU time for each target. Records that are accepted must also export
and verify, and the `rules` tagger's patterns must also tag a text.
"""

import argparse
import io
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import openpyxl
from msgspec.structs import replace

from benchmarks.fuzzing_samples import SAMPLES
from tagging import formats, values
from tagging.errors import InputError
from tagging.formats import FORMATS, Entry, ReadOptions, WriteOptions
from tagging.metrics.files import score_files
from tagging.records import Record, Work
from tagging.spans import Span
from tagging.taggers import learn
from tagging.taggers.patterns import read_patterns
from tagging.text.segmentation import Segmenter

HANG_SECONDS = 10
SEGMENTER = Segmenter(tokenizer="supplied")
SPANS = [Span(2, 10, "PER"), Span(15, 19, "LOC")]
RECORD = Record(id="n1", text="\U0001f600 Ada Berg met\nOslo.", spans=SPANS, time="2026-06-18")
ZIP_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
SPLINTERS = [
    *(b"\0", b"\t", b"\n", b"\r\n", b"\xff", b'"', b"\\", b"[", b"{", b"}", b",", b";", b"|", b"#"),
    *(b"-1", b"0", b"1e999", b"9" * 30, b"null", b"true", b"[]", b"{}", b'""', b"\\ud800"),
    *(
        b"(?",
        b"(?L)",
        b"(?u)",
        b"(?a)",
        b"(?V0)",
        b"(?V1)",
        b"(?r)",
        b"{e<=1}",
        b")",
        b"*",
        b"\\\\K",
    ),
    *(b"B-", b"I-", b"_", b"-DOCSTART-", b"1-2", b"1.1", "\u00a0\u0301\u00b2".encode()),
]


def sample(name: str, folder: Path) -> None:
    """Fill the folder with a small valid file, or files, of the format."""
    for path, content in SAMPLES.get(name, {}).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(content)
    if name == "zip":
        with zipfile.ZipFile(folder / "a.zip", "w") as archive:
            for number, method in enumerate(ZIP_METHODS):
                member = zipfile.ZipInfo(f"n\u00f6tes/{number}.txt")
                archive.writestr(member, RECORD.text, method)
    if name not in FORMATS or not FORMATS[name].writes:
        return
    work = [Work("a", SPANS), Work("b", SPANS[:1])]
    record = SEGMENTER.record(replace(RECORD, annotations=work))
    target = folder / ("a" if FORMATS[name].folder else f"a{FORMATS[name].extension}")
    formats.write([record], target, WriteOptions(name, labels=["PER", "LOC"]))
    if name == "csv":
        book, saved = openpyxl.Workbook(), io.BytesIO()
        for row in ["id", "text", "time"], ["n2", RECORD.text, RECORD.time]:
            book.active.append(row)
        book.save(saved)
        (folder / "b.xlsx").write_bytes(saved.getvalue())


def damaged(content: bytes, random: Random) -> bytes:
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randrange(len(content) + 1)
        end = start + random.choice([0, 1, 1, 2, 4, 12, 60])
        other = random.randrange(len(content) + 1)
        patches = [b"", random.choice(SPLINTERS), random.randbytes(1), content[other : other + 30]]
        content = content[:start] + random.choices(patches, [2, 5, 1, 2])[0] + content[end:]
    return content


def reads(name: str, folder: Path, random: Random) -> bool:
    named = {"labelstudio-csv": "labelstudio", "zip": None}.get(name, name)
    paths = [folder / "a.zip" if name == "zip" else folder]
    items = list(formats.read(paths, ReadOptions(random.choice([named, named, None]))))
    records = [SEGMENTER.record(each.record) for each in items if isinstance(each, Entry)]
    for written in ("jsonl", "conll"):
        formats.survey(records, WriteOptions(written))
    return len(records) == len(items)


def tags(path: Path, random: Random) -> None:
    patterns = read_patterns(path.read_bytes().decode(errors="replace"), "LOC")
    learn("rules", [], {"patterns": patterns}).tag_text(RECORD.text)


def scores(path: Path, random: Random) -> None:
    score_files(path, None, ReadOptions())


def enters(path: Path, random: Random) -> None:
    """The file is named for the kind of value that it holds."""
    words, order = path.read_text(errors="replace"), random.choice([None, True, False])
    values.offer(path.stem, words, event_time=RECORD.time, day_first=order)
    values.check(path.stem, words)


# Those that are no importers, and so reject a whole input by raising InputError.
OTHERS = {"patterns": tags, "conlleval": scores, "values": enters}


def accepts(name: str, folder: Path, path: Path, random: Random) -> bool:
    if name not in OTHERS:
        return reads(name, folder, random)
    try:
        OTHERS[name](path, random)
    except InputError:
        return False
    return True


def attempts(name: str, folder: Path, random: Random) -> Iterator[tuple[str, bytes]]:
    """What became of each damaged file, for ever."""
    sample(name, folder)
    whole = {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}
    if not all(accepts(name, folder, path, Random(0)) for path in whole):
        sys.exit(f"A sample of {name} is rejected before any damage.")
    while True:
        path = random.choice(list(whole))
        content = damaged(whole[path], random)
        path.write_bytes(content)
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            outcome = "read" if accepts(name, folder, path, random) else "rejected"
        except Exception:
            outcome = traceback.format_exc(-1)
        signal.setitimer(signal.ITIMER_PROF, 0)
        path.write_bytes(whole[path])
        yield outcome, content


def hung(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("targets", nargs="*", default=[*FORMATS, "labelstudio-csv", "zip", *OTHERS])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    signal.signal(signal.SIGPROF, hung)
    faults = {}
    for name in asked.targets:
        tally, began = Counter(), time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            for outcome, content in attempts(name, Path(folder), Random(asked.seed)):
                if outcome not in ("read", "rejected"):
                    faults[name, outcome.splitlines()[1]], outcome = (outcome, content), "faults"
                tally[outcome] += 1
                if time.process_time() - began > asked.seconds:
                    break
        print(
            f"{name}: {tally['read']} read, {tally['rejected']} rejected, {tally['faults']} faults"
        )
    for (name, _), (trace, content) in faults.items():
        print(f"\n{name}: {content[:600]!r}\n{trace}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
