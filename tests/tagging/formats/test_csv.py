import csv
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest

from tagging.errors import InputError
from tagging.formats import ReadOptions, columns_of
from tagging.records import Record
from tagging.spans import Span
from tests.tagging.formats.samples import exported, read_all, record, records_in, saved, unknown

CLEAN = [
    Record(id="1", text="Oslo, north", time="2026-06-18", meta={"source": "phone"}),
    Record(id="2", text="Riga; east", time="2026-04-03"),
]


def table(delimiter=",", heading="id,text,time,source", dates=("2026-06-18", "2026-04-03")):
    rows = [
        heading.split(","),
        ["1", '"Oslo, north"', dates[0], "phone"],
        ["2", '"Riga; east"', dates[1], ""],
    ]
    return "".join(delimiter.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        table(),
        "\ufeff" + table().replace("\n", "\r\n"),
        table().replace("\n", "\r"),
        table(";"),
        "sep=;\n" + table(";"),
        table("\t"),
        table("|"),
        table(", "),
        "Notes\nExported on 1 July, by us\n\n" + table(),
        "Notes;;;\n;;;\n" + table(";") + ";;;\n\n",
        table(heading=" ID ,Text,Date,source"),
        table(heading="Doc ID,Body,Timestamp,source"),
        table().replace("\n2", "\nid,text,time,source\n2"),
        table(dates=("18/06/2026", "03/04/2026")),
        table(dates=("6/18/2026", "4/3/2026")),
        table(dates=("18 June 2026", "3-Apr-26")),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert records_in(saved(tmp_path / "a.csv", content)) == CLEAN


def test_a_date_that_nothing_settles_needs_its_order(tmp_path):
    path = saved(tmp_path / "a.csv", table(dates=("2026-06-18", "03/04/2026")))
    _, (rejection,) = read_all(path)
    assert (rejection.line, "before or after its month" in rejection.reason) == (3, True)
    assert records_in(path, day_first=True) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'text\nOslo, north; cold\n"a ""b"""\n', ["Oslo, north; cold", 'a "b"']),
        ("a.csv", 'id,text\n1," two\r\nlines "\n', [" two\r\nlines "]),
        ("a.csv", "id,text\n1,'=kept\n", ["'=kept"]),
        ("a.csv", "kind,body\ntext,Oslo waits\nnote,Riga too\n", ["Oslo waits", "Riga too"]),
        ("a.csv", "time,text\n14:05,Oslo waits\n", ["Oslo waits"]),
        ("a.tsv", 'id\ttext\n1\t"Go" she said\n2\t"Stop"\n', ['"Go" she said', '"Stop"']),
        ("a.tsv", 'id\ttext\n1\t"a\tb"\n', ["a\tb"]),
        pytest.param("a.csv", "id,text\n1," + "go " * 99_999, ["go " * 99_999], id="long"),
    ],
)
def test_a_text_is_stored_exactly(tmp_path, name, content, texts):
    assert [each.text for each in records_in(saved(tmp_path / name, content))] == texts


def test_bad_rows_are_listed_by_their_lines(tmp_path):
    content = 'id,text\n1,"two\nlines"\n2,Oslo, north\n3,\n4,"a" b\n5,good\n6,"never\n7,closed\n'
    entries, rejections = read_all(saved(tmp_path / "a.csv", content))
    assert [entry.line for entry in entries] == [2, 7]
    assert [rejection.line for rejection in rejections] == [4, 5, 6, 8]
    assert "3 cells" in rejections[0].reason
    assert "Lines 8 to 9" in rejections[3].reason


def test_columns_are_asked_for_and_can_be_picked(tmp_path):
    path = saved(tmp_path / "a.csv", "Liste\nNr;Inhalt;Fall\n1;Oslo, nord;c9\n2;Riga;c9\n")
    _, (rejection,) = read_all(path)
    assert "The columns are: Nr, Inhalt, Fall" in rejection.reason
    assert columns_of(path, ReadOptions()).names == ["Nr", "Inhalt", "Fall"]
    first, _ = records_in(path, columns={"text": "Inhalt", "id": "1", "group": "fall"})
    assert first == Record(id="1", text="Oslo, nord", group="c9")
    _, (rejection,) = read_all(path, columns={"text": "Inhalt", "id": "Nummer"})
    assert "no column “Nummer”" in rejection.reason


def test_a_table_without_a_heading_loses_no_row(tmp_path):
    path = saved(tmp_path / "a.csv", "1,Oslo waits\n2,Riga too\n")
    assert [r.text for r in records_in(path, columns={"text": "2"})] == ["Oslo waits", "Riga too"]


def test_a_workbook_with_real_dates_numbers_and_more_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Totals", 2])
    sheet = book.create_sheet("Notes")
    for row in (
        ["Claim notes"],
        [],
        [None, "ID", "Text", "Date", "Sum"],
        [None, 7, "two_x000D_\nlines", datetime(2026, 4, 3), 1.5],
        [None, 8.0, 1234, datetime(2026, 6, 18, 14, 5)],
    ):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    entries, rejections = read_all(tmp_path / "a.xlsx")
    assert [(entry.line, entry.record) for entry in entries] == [
        (4, Record(id="007", text="two\r\nlines", time="2026-04-03", meta={"Sum": "1.5"})),
        (5, Record(id="8", text="1234", time="2026-06-18T14:05:00")),
    ]
    assert (rejections, len(entries[0].notes)) == ([], 2)


@pytest.mark.parametrize(("name", "advice"), [("a.xlsx", "damaged"), ("a.xls", "Save it as .xlsx")])
def test_what_is_no_workbook_is_refused(tmp_path, name, advice):
    _, (rejection,) = read_all(saved(tmp_path / name, b"\xd0\xcf\x11\xe0"))
    assert advice in rejection.reason


@pytest.mark.parametrize(
    "text", ['Oslo, "north"\nend', "=2+3", "+47 1", "-x", "@bo", "\t=x", " =x", "'=x", "'tis"]
)
def test_an_exported_cell_stays_whole_and_stays_text(tmp_path, text):
    last = Span(len(text) - 1, len(text), "=LABEL", value=3, comment="why")
    source = record(text, last, id="-1", group="@a", meta={"k": [1]}, tokens=None, sentences=None)
    exported([source, record("Oslo", unknown(0, 4))], tmp_path / "a.csv", "csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        row, _ = csv.DictReader(file)
    assert row["text"] in (text, f"'{text}")
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())
    back, masked = records_in(tmp_path / "a.csv")
    assert (back, masked.spans) == (source, [unknown(0, 4)])


def test_an_export_is_what_its_name_says_or_is_refused(tmp_path):
    source = record('Oslo,\t"north"\r\nend', (0, 4, "LOC"), tokens=None, sentences=None)
    assert exported([source], tmp_path / "a.tsv", "csv")[0].startswith("\ufeffid\ttext\t")
    assert records_in(tmp_path / "a.tsv") == [source]
    with pytest.raises(InputError, match=r"Name a \.csv file"):
        exported([source], tmp_path / "a.xlsx", "csv")
    assert not (tmp_path / "a.xlsx").exists()


def test_a_workbook_that_names_an_impossible_row_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.save(tmp_path / "good.xlsx")
    with ZipFile(tmp_path / "good.xlsx") as good, ZipFile(tmp_path / "a.xlsx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b'<row r="1"', b'<row r="99999999999"'))
    _, (rejection,) = read_all(tmp_path / "a.xlsx")
    assert "a row past 1,048,576" in rejection.reason
