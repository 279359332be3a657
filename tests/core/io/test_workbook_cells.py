from datetime import datetime

import openpyxl
import pytest

from realitybench.core.errors import InputError
from realitybench.core.io.tables import Table


def row_with(tmp_path, value, number_format):
    book = openpyxl.Workbook()
    book.active.append(["id", "n"])
    book.active.append([value, 1])
    book.active["A2"].number_format = number_format
    book.save(path := tmp_path / "a.xlsx")
    (row,) = Table(path, {"id": (), "n": ()})
    return row


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("a_x000D_\nb_x0009_c", "General", "a\r\nb\tc"),
        ("tile_x0100_y0200", "General", "tile_x0100_y0200"),
        (417, "00000", "00417"),
        (417, "0.00", "417"),
        (4.5, "000", "4.5"),
        (123456789012345, "0", "123456789012345"),
        (datetime(2026, 3, 4), "yyyy-mm-dd", "2026-03-04"),
    ],
)
def test_a_cell_reads_as_it_was_typed(tmp_path, value, number_format, text):
    assert row_with(tmp_path, value, number_format).text("id") == text


def test_a_padded_number_is_still_a_number(tmp_path):
    assert row_with(tmp_path, 41, "0000").integer("id") == 41


@pytest.mark.parametrize(
    ("value", "number_format", "cause"),
    [
        (datetime(2026, 3, 4), "d-mmm", "turned into a date"),
        (datetime(2001, 3, 1), "mmm-yy", "turned into a date"),
        (1.23456789012345e17, "General", "lost its digits"),
    ],
)
def test_a_cell_that_was_changed_for_good_is_an_error_once_read(
    tmp_path, value, number_format, cause
):
    row = row_with(tmp_path, value, number_format)
    assert row.integer("n") == 1
    with pytest.raises(InputError, match=f"row 2: 'id' has .*{cause}.*format the column as text"):
        row.text("id")
