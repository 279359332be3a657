import csv
import io
import json
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from realitybench import InputError
from realitybench.core.io.tables import Table

ROWS = [
    {"id": "007", "the_text": 'café, "x"; y\nz', "size": 1.125, "ok": True, "tags": ["a", "b"]},
    {"id": "8", "the_text": "€5", "size": 0.5, "ok": False, "tags": []},
]
HEADER = list(ROWS[0])
CELLS = [["007", ROWS[0]["the_text"], "1.125", "true", "a, b"], ["8", "€5", "0.5", "false", ""]]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    table = Table(Path(name), {"id": (), "the_text": ("words",)}, dict.fromkeys(HEADER[2:], ()))
    return [
        {"id": row.text("id"), "the_text": row.text("the_text")}
        | {"size": row.number("size"), "ok": row.flag("ok"), "tags": row.names("tags")}
        for row in table
    ]


def delimited(rows=(HEADER, *CELLS), delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def changed(column, *values):
    return [
        HEADER,
        *([*r[:column], v, *r[column + 1 :]] for r, v in zip(CELLS, values, strict=True)),
    ]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def columnar(**more):
    file = io.BytesIO()
    parquet.write_table(pa.table(pa.Table.from_pylist(ROWS).to_pydict() | more), file)
    return file.getvalue()


TYPED = [HEADER, [*CELLS[0][:2], 1.125, True, "a, b"], [], [8.0, "€5", 0.5, False]]
SAME = {
    "CSV": delimited(),
    "JSON lines": LINES,
    "JSON list": json.dumps(ROWS, indent=2),
    "Parquet": columnar(),
    "Parquet with nanoseconds": columnar(at=pa.array([1, 10**18 + 1], pa.timestamp("ns"))),
    "Parquet with a far date": columnar(at=pa.array([1, 10**8], pa.date32())),
    "xlsx": workbook([["Notes"]], [["My table"], [], *TYPED]),
    "byte-order mark": delimited().encode("utf-8-sig"),
    "JSON lines in UTF-16": LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "UTF-16": delimited(delimiter="\t").encode("utf-16"),
    "UTF-16 without a mark": delimited().encode("utf-16-be"),
    "Windows-1252": delimited().encode("cp1252"),
    "CRLF": delimited().replace("\n", "\r\n"),
    "CR": delimited().replace("\n", "\r"),
    "semicolons": "sep=;\n" + delimited(delimiter=";"),
    "decimal commas": delimited(changed(2, "1,125", "0,5"), ";"),
    "title and empty rows": delimited([["Sizes, by id"], [], HEADER, [""] * 5, *CELLS, []]),
    "header case": delimited([[" ID", "The Text ", "SIZE", "Ok", "tags"], *CELLS]),
    "own name and other": delimited([[*HEADER, "words"], *([*row, "x"] for row in CELLS)]),
    "other name": delimited([["id", "words", *HEADER[2:]], *CELLS]),
    "TRUE": delimited(changed(3, "TRUE", "FALSE")),
    "yes": delimited(changed(3, " Yes", "no")),
    "1": delimited(changed(3, "1", "0")),
    "lists as Python prints them": delimited(changed(4, "['a' 'b']", "[]")),
    "two files joined": delimited([HEADER, CELLS[0], HEADER, CELLS[1]]),
    "padded quotes": delimited().replace('z",', 'z" , '),
    "index column": delimited([["", *HEADER], *([n, *row] for n, row in enumerate(CELLS))]),
}


@pytest.mark.parametrize("form", SAME)
def test_however_a_table_is_saved_it_reads_the_same(form):
    assert read(SAME[form]) == ROWS


BAD = {
    "line 2: 'size' is 1,125, which could be 1.125 or 1125": delimited(changed(2, "1,125", "2")),
    "line 4: 'size' must be a number": delimited(changed(2, "1", "1.2.3")),
    "line 4: 'size' is empty": delimited(changed(2, "1", "")),
    "line 4: 'ok' must be true or false": delimited(changed(3, "1", "maybe")),
    "line 1: no column 'the_text' or 'words'; found id, size": "id,size\n1,2\n",
    "line 5: 6 values under 5 columns": delimited() + "9,a,1,5,true,x\n",
    "line 5: broken quotes": delimited() + '9,"open,1,true,\n10,b,1,true,\n',
    "line 4: broken quotes": delimited([HEADER, CELLS[0]]) + '9,"open,1,1,\n10,"b",1,1,\n',
    "line 2: two columns give 'id'": "id,ID,words\n1,2,x\n",
    "line 3: not JSON": LINES + '{"id": ',
    "line 3: expected a JSON object": LINES + "7\n",
    "line 3: no 'id'": LINES + '{"words": "x"}\n',
    "line 1: the JSON is nested past the limit of 64 levels": '{"id":' + "[" * 100_000,
    "line 5: not UTF-8, although line 2 is": delimited().encode() + "9,é,1,1,".encode("cp1252"),
    "each hold such a table": workbook(TYPED, TYPED),
    "not a readable .xlsx": workbook(TYPED)[:500],
    "damaged Parquet": columnar()[:500],
    "is not a table": b"\x89PNG\0" + bytes(range(1, 200)),
}


@pytest.mark.parametrize("cause", BAD)
def test_what_is_wrong_or_ambiguous_gets_the_file_the_line_and_the_cause(cause):
    with pytest.raises(InputError) as caught:
        read(BAD[cause])
    assert str(caught.value).startswith("table.csv")
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (("1,234", "2.5"), [1234, 2.5]),
        (("1.234", "2,5"), [1234, 2.5]),
        (("1.234,5", "1 000"), [1234.5, 1000]),
        (("1e-3", "\N{MINUS SIGN}2"), [0.001, -2]),
    ],
)
def test_a_columns_other_numbers_settle_its_decimal_mark(written, numbers):
    assert [row["size"] for row in read(delimited(changed(2, *written)))] == numbers


@given(st.sampled_from(list(SAME)), st.integers(0, 10**6), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(form, place, junk, cut):
    content = SAME[form].encode() if isinstance(SAME[form], str) else SAME[form]
    place %= len(content)
    try:
        rows = read(content[:place] + junk + (b"" if cut else content[place + 1 :]))
    except InputError as error:
        assert "table.csv" in str(error)
    else:
        assert len(rows) <= len(ROWS) + 1


@given(
    st.text(",;\t|\"' \né€{[\\a", min_size=1).filter(str.strip),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_reads_back_as_it_was_saved(text, delimiter, encoding):
    rows = read(delimited(changed(1, text, text), delimiter).encode(encoding))
    assert rows == [row | {"the_text": text.strip()} for row in ROWS]
