from unicodedata import normalize

import openpyxl
import pytest

from realitybench.core.run.imported import read_answers


def found(folder, ids, *stems):
    """For each id, the names of the files that count as its answers."""
    for stem in stems:
        (folder / f"{stem}.png").touch()
    answers = read_answers(folder, "image", ids)
    images = {
        name: [answers.get(name, n).image for n in range(answers.repeats.get(name, 1))]
        for name in ids
    }
    return {name: [path.stem for path in paths if path] for name, paths in images.items()}


@pytest.mark.parametrize(
    "stem",
    ["dot_00001_", "dot (1)", "dot copy 2", "dot - Copy", "dot_0", "dot-03", "00012-4711-dot"],
)
def test_another_tools_counter_is_no_part_of_the_id(tmp_path, stem):
    assert found(tmp_path, ["dot", "do"], stem) == {"dot": [stem], "do": []}


def test_counters_are_repeats(tmp_path):
    stems = ["a", "a_00001_", "a_00002_"]
    assert found(tmp_path, ["a"], *stems) == {"a": stems}


def test_a_name_never_goes_to_a_guess_between_ids(tmp_path):
    stems = ["a_1", "a_1_00001_", "a_2", "a_00001_"]
    assert found(tmp_path, ["a", "a_1"], *stems) == {"a": stems[3:], "a_1": stems[:2]}


def test_a_name_that_fits_two_ids_goes_to_neither(tmp_path):
    assert found(tmp_path, ["7", "00001"], "00001-7") == {"7": [], "00001": []}


@pytest.mark.parametrize(("on_disk", "in_table"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_manifest_finds_either_spelling_of_an_accent(tmp_path, on_disk, in_table):
    (image := tmp_path / normalize(on_disk, "café.png")).touch()
    (manifest := tmp_path / "m.csv").write_text(normalize(in_table, "id,file\ncafé,café.png"))
    assert read_answers(manifest, "image", ["café"])["café"].image.samefile(image)


def test_an_id_is_found_without_the_zeros_that_a_spreadsheet_dropped(tmp_path):
    (table := tmp_path / "a.csv").write_text("id,response\n417,a\n5,b\n")
    answers = read_answers(table, "text", ids := ["00417", "05", "005"])
    assert [answers[name].text for name in ids] == ["a", None, None]


def test_a_reply_that_fills_a_cell_was_cut_by_the_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "response"], ["a", "x" * 32_767], ["b", "x" * 32_766]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    answers = read_answers(path, "text", "ab")
    assert [answers[name].outcome for name in "ab"] == ["missing", "answered"]
