import csv
import io
import json
import os
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from realitybench import InputError
from realitybench.core.io import limits
from realitybench.core.io.tables import Table
from tests.support.junk import nested

MB = 2**20
FILE = Path("table")


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    """benchmarks/limits.py goes past the real ones."""
    small = {"MOST_BYTES": 4 * MB, "MOST_HELD_BYTES": MB, "MOST_ROWS": 200}
    for name, value in small.items():
        monkeypatch.setattr(limits, name, value)


def first_row():
    return next(iter(Table(FILE, {"id": ()})))


def columnar(values, **more):
    parquet.write_table(pa.table({"id": values, **more}), FILE, compression="zstd")


def workbook(rows, shared=""):
    """`rows` is XML, and `shared` the text that a cell of type s stands for."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id"])
    book.save(saved)
    source = zipfile.ZipFile(saved)
    parts = {name: source.read(name).decode() for name in source.namelist()}
    sheet, types = "xl/worksheets/sheet1.xml", "[Content_Types].xml"
    parts[sheet] = parts[sheet].replace("</row>", "</row>" + rows)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/texts.xml" ContentType="{kind}"/><Override'
    parts[types] = parts[types].replace("<Override", listed, 1)
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    parts["xl/texts.xml"] = f'<sst xmlns="{space}"><si><t>{shared}</t></si></sst>'
    with zipfile.ZipFile(FILE, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in parts.items():
            packed.writestr(name, content)


SHARED = '<row><c t="s"><v>0</v></c></row>'
LONG = "a" * 100_000
WRITERS = {  # of a table of this many rows
    "CSV": lambda rows: FILE.write_text("id\n" + "a\n" * (rows - 1)),  # the header counts
    "JSON lines": lambda rows: FILE.write_text('{"id": "a"}\n' * rows),
    "JSON list": lambda rows: FILE.write_text(json.dumps([{"id": "a"}] * rows)),
    "Parquet": lambda rows: columnar(["a"] * rows),
    "xlsx": lambda rows: workbook(SHARED * (rows - 1), "a"),
}


@pytest.mark.parametrize("form", WRITERS)
def test_one_row_too_many_is_refused_before_the_first_is_read(form):
    WRITERS[form](200)
    assert first_row().text("id") == "a"
    WRITERS[form](201)
    with pytest.raises(InputError, match="table is past the limit of 200 rows"):
        first_row()


UNFOLDING = {  # a long text, this many times
    "Parquet": lambda times: columnar([LONG] * times),
    "Parquet, in a list": lambda times: columnar(["a"], more=[[{"text": LONG}] * times]),
    "xlsx": lambda times: workbook(SHARED * times, LONG),
}


@pytest.mark.parametrize("form", UNFOLDING)
def test_a_text_that_is_stored_once_counts_at_each_use(form):
    UNFOLDING[form](40)
    assert first_row().text("id").startswith("a")
    UNFOLDING[form](44)
    with pytest.raises(InputError, match="table, unpacked, is past the limit of 4 MB"):
        first_row()


def test_one_long_text_among_short_ones_counts_once():
    columnar([LONG, *["a"] * 199])
    assert first_row().text("id") == LONG


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda: (FILE.write_text("id\na"), os.truncate(FILE, 5 * MB)), "table is past .* 4 MB"),
        (lambda: FILE.write_text("id\n" + "a" * 2 * MB), "line 2, is past the limit of 1 MB"),
        (lambda: FILE.write_text('{"id": 1}\n' + " " * 2 * MB), "line 2, is past .* 1 MB"),
        (lambda: FILE.write_text("[{}" + " " * MB + "]"), "1 MB .* save it as JSON lines"),
        (lambda: FILE.write_text("id" + ",a" * 1000), "past the limit of 1,000 columns"),
        (lambda: columnar([[None] * MB]), "unpacked, is past the limit of 4 MB"),
        (lambda: workbook(" " * MB), "unpacked, is past the limit of 1 MB"),
        (lambda: workbook('<row r="2000000000"/>'), "past the limit of 200 rows"),
    ],
)
def test_a_table_past_a_limit_says_which(write, cause):
    write()
    with pytest.raises(InputError, match=cause):
        first_row()


def test_a_cell_past_the_limit_says_so(monkeypatch):
    before = csv.field_size_limit(10)
    monkeypatch.setattr(limits, "MOST_CELL_CHARACTERS", 10)
    FILE.write_text("id\n" + "a" * 11)
    try:
        with pytest.raises(InputError, match="line 2: a cell is past the limit of 10 characters"):
            first_row()
    finally:
        csv.field_size_limit(before)


def test_a_spreadsheets_empty_columns_do_not_count():
    FILE.write_text("id" + "," * 16_383 + "\na" + "," * 16_383)
    assert first_row().text("id") == "a"


def test_json_in_a_cell_may_have_64_levels():
    FILE.write_text(f"id\n{nested(64)}")
    assert json.dumps(first_row().json("id")) == nested(64)
    FILE.write_text(f"id\n{nested(65)}")
    with pytest.raises(InputError, match="line 2: 'id' is nested past the limit of 64 levels"):
        first_row().json("id")
