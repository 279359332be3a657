from pathlib import Path

import pytest

from realitybench.core.errors import InputError
from realitybench.core.io.text import open_text

FILE = Path("prompts.csv")
HEADER = "id,prompt,question\n"
PLAIN = "a,A red house on a hill,Is it there?\n"


def read(content):
    FILE.write_bytes(content)
    with open_text(FILE) as text:
        return text.read()


@pytest.mark.parametrize("rows_before", [0, 10_000])
@pytest.mark.parametrize(
    ("encoding", "prompt"),
    [
        ("cp1252", "Eine Küche mit großem Zähler"),
        ("cp1252", "Un baño en São João"),
        ("cp1252", "A “fine” café \u2013 12 €"),
        ("cp1250", "Żółty przewód w łazience"),
        ("cp1251", "Счётчик на стене кухни"),
        ("cp1253", "Ένας μετρητής στην κουζίνα"),
        ("shift_jis", "台所にある分電盤の写真"),
        ("gbk", "厨房里的配电箱照片"),
        ("euc_kr", "주방에 있는 분전반 사진"),
        *((f"utf-{form}", "Eine Küche") for form in ("8", "8-sig", "16", "16-le", "16-be", "32")),
    ],
)
def test_a_table_reads_as_it_was_typed(encoding, prompt, rows_before):
    text = f"{HEADER}{PLAIN * rows_before}b,{prompt},Is it there?\n"
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("row", ["a,{},Is it there?\n", "b,A photo of the {} at dusk,1\n"])
def test_a_lone_accent_or_sign_is_windows_1252(row):
    words = "à la|così|naïve|baño|20 °C|½ inch|£5|©2024|µF|3×4|™|§ 4|10 ¢|Håkon|Noël|voilà|Ð|é"
    for word in words.split("|"):
        text = HEADER + row.format(word)
        assert read(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "text", ["", "é", "\x1b$B\x01\x02", "GIF89a é", '<meta charset="koi8-r">é', "+AGE- ~{ab~}"]
)
def test_what_is_valid_utf8_is_read_so(text):
    assert read(text.encode()) == text


def test_an_accent_at_the_end_of_a_long_line_is_found():
    text = "word " * 100_000 + "Счётчик на стене кухни"
    assert read(text.encode("cp1251")) == text


def test_a_line_that_is_utf8_by_chance_is_no_mixture():
    text = "厨房里的配电箱照片\n" * 10 + "模\n"
    assert "模".encode("gbk").decode()
    assert read(text.encode("gbk")) == text


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", "Küche"), ("gbk", "厨房里的配电箱")])
def test_joined_files_of_two_encodings_are_refused(encoding, line):
    with pytest.raises(InputError, match="line 2: not UTF-8, although line 1 is"):
        read(f"{line}\n".encode() + f"{line}\n".encode(encoding))
