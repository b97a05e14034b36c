"""What holds for the formats of all the other tools."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.formats import WriteOptions, write
from tagging.formats.reading.tidying import tidy_spans
from tagging.records import Record, Work
from tagging.spans import Span
from tests.tagging.formats.samples import read_all, record, records_in, saved

TARGETS = {"doccano": "a.jsonl", "labelstudio": "a.json", "csv": "a.csv", "brat": "a"}
AWKWARD = [
    "😀",
    "👩\u200d💻",
    "\r\n",
    "\r",
    "e\u0301",
    "\u2028",
    "\x85",
    "\x0c",
    "\\n",
    "東京",
    "Ada",
]
PIECES = st.sampled_from([*AWKWARD, *"\n\t \u00a0'\"=,;"]) | st.characters(
    codec="utf-8", exclude_characters="\0\ufeff"
)


@st.composite
def documents(draw):
    text = draw(st.lists(PIECES, min_size=1, max_size=12).map("".join).filter(str.strip))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    marks = draw(st.lists(st.tuples(edges, st.sampled_from(["PER", "ORG-SUB", "地"])), max_size=4))
    return text, tidy_spans(text, [Span(*offsets, label) for offsets, label in marks], [])


@pytest.mark.parametrize("format", TARGETS)
@given(st.lists(documents(), min_size=1, max_size=4))
def test_any_text_and_spans_come_back_from_an_export(format, drawn):
    records = [Record(id=f"d{n}", text=text, spans=spans) for n, (text, spans) in enumerate(drawn)]
    with TemporaryDirectory() as folder:
        target = Path(folder, TARGETS[format])
        assert write(records, target, WriteOptions(format)).rejected == []
        assert records_in(target) == records


@pytest.mark.parametrize("format", TARGETS)
def test_a_damaged_export_gives_records_or_reasons(tmp_path, format):
    span = Span(2, 10, "PER", attributes={"Kind": "Name"}, comment="sure")
    source = record("😀 Ada\nBerg left", span, id="d", annotations=[Work("a@b.org", [span])])
    target = tmp_path / TARGETS[format]
    write([source], target, WriteOptions(format))
    path = target / "d.ann" if target.is_dir() else target
    whole, chance, reasons = path.read_bytes(), random.Random(1), set()
    for _ in range(150):
        at = chance.randrange(len(whole))
        damage = chance.choice([b"", b"9", b"-", b'"', b"\t", b"\n", b"\xff", b"null", b"[]"])
        entries, rejections = read_all(saved(path, whole[:at] + damage + whole[at + 1 :]))
        assert entries or rejections
        reasons.update(rejection.reason for rejection in rejections)
    assert len(reasons) > 3
