"""Damages sample files at random, and checks that each parser only ever rejects them clearly.

    python -m benchmarks.fuzzing [--seconds 600] [--seed 0] [FORMAT | patterns ...]

The seconds are CPU time for each parser. Records that are accepted must also export and verify, and
the `rules` tagger's patterns must also tag a text.
"""

import argparse
import io
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import openpyxl
from msgspec.structs import replace

from tagging import formats
from tagging.errors import InputError
from tagging.formats import FORMATS, Entry, ReadOptions, WriteOptions
from tagging.records import Record, Work
from tagging.spans import Span
from tagging.taggers import learn
from tagging.taggers.patterns import read_patterns
from tagging.text.segmentation import Segmenter

HANG_SECONDS = 10
SEGMENTER = Segmenter(tokenizer="supplied")
SPANS = [Span(2, 10, "PER"), Span(15, 19, "LOC")]
RECORD = Record(id="n1", text="\U0001f600 Ada Berg met\nOslo.", spans=SPANS, time="2026-06-18")
# The formats that cannot be written, and so cannot make a sample of their own.
SAMPLES = {
    "prodigy": (
        "a.jsonl",
        '{"text":"in Oslo","tokens":[{"text":"in","start":0,"end":2,"id":0},{"text":"Oslo",'
        '"start":3,"end":7,"id":1}],"spans":[{"start":3,"end":7,"token_start":1,"token_end":1,'
        '"label":"LOC"}],"answer":"accept","_input_hash":1,"_session_id":"set-a"}\n',
    ),
    "webanno": (
        "a.tsv",
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Entity|value\n\n\n#Text=in Port Vila\n"
        "1-1\t0-2\tin\t_\n1-2\t3-7\tPort\tLOC[1]|ORG[2]\n1-3\t8-12\tVila\tLOC[1]\n",
    ),
    "pubtator": ("a.txt", "1|t|Gout\n1|a|It hurts.\n1\t0\t4\tGout\tDisease\tD1\n\n"),
    "patterns": (
        "a.jsonl",
        'Ada Berg\tPER\nOslo\n{"label":"ID","regex":"(?i)([a-z]{2}-?){1,3}\\\\d+|\\\\p{Lu}"}\n'
        '{"label":"LOC","pattern":[{"LOWER":{"IN":["met"]},"OP":"?"},{"IS_TITLE":true,"OP":"+"},'
        '{"TEXT":{"REGEX":"^[.,]$"},"LENGTH":1}]}\n',
    ),
    "text": ("a.txt", RECORD.text),
    "lines": ("a.txt", RECORD.text),
}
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
    if name in SAMPLES:
        (folder / SAMPLES[name][0]).write_text(SAMPLES[name][1])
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
    items = list(formats.read([folder], ReadOptions(random.choice([name, name, None]))))
    records = [SEGMENTER.record(each.record) for each in items if isinstance(each, Entry)]
    for written in ("jsonl", "conll"):
        formats.survey(records, WriteOptions(written))
    return len(records) == len(items)


def tags(content: bytes) -> bool:
    try:
        patterns = read_patterns(content.decode(errors="replace"), "LOC")
        learn("rules", [], {"patterns": patterns}).tag_text(RECORD.text)
    except InputError:
        return False
    return True


def attempts(name: str, folder: Path, random: Random) -> Iterator[tuple[str, bytes]]:
    """What became of each damaged file, for ever."""
    sample(name, folder)
    whole = {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}
    while True:
        path = random.choice(list(whole))
        content = damaged(whole[path], random)
        path.write_bytes(content)
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            read = tags(content) if name == "patterns" else reads(name, folder, random)
            outcome = "read" if read else "rejected"
        except Exception:
            outcome = traceback.format_exc(-1)
        signal.setitimer(signal.ITIMER_PROF, 0)
        path.write_bytes(whole[path])
        yield outcome, content


def hung(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("formats", nargs="*", default=[*FORMATS, "patterns"])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    signal.signal(signal.SIGPROF, hung)
    faults = {}
    for name in asked.formats:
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
