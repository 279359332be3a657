"""A reading as a table's cell, and whether a spreadsheet or a person has changed that cell."""

import json
import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple
from unicodedata import normalize

from realitybench.core.io.normalizing import compatible
from realitybench.core.io.tables import Row
from realitybench.photo.briefs import AnswerKey
from realitybench.photo.grading.answer_matching import is_a
from realitybench.photo.sets.own_benchmark import answer_in

# As spreadsheets in other languages spell them.
_TRUE = "true wahr vrai verdadero verdadeiro vero waar sant sand prawda истина"
_FALSE = "false falsch faux falso onwaar falskt falsk usann fałsz ложь"
_FLAGS = dict.fromkeys(_TRUE.split(), "true") | dict.fromkeys(_FALSE.split(), "false")
_SHORT_FLAGS = {"1": "true", "yes": "true", "0": "false", "no": "false"}
_ERROR = re.compile(r"#(NAME\?|[A-Z/0]{3,8}!)|Err:\d{3}")  # what is left of a formula
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_MONTH = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTHS = {name: number for number, name in enumerate(_MONTH.split(), 1)}
_NAMED_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_TAKEN_FOR_A_DATE = re.compile(
    rf"\d{{1,4}}([-/.:] ?\d{{1,4}}){{1,2}}|{_NAMED_MONTH}[- ]?\d{{1,4}}|\d\d?[- ]?{_NAMED_MONTH}"
)
_SHOWN_AS_A_DATE = re.compile(
    r"\d{1,4}([-/.:])\d\d?\1\d{1,4}( [\d: apm]+)?|\d\d?[-. ]+[^\W\d]{3,4}\.?([- ]\d+)?"
    r"|[^\W\d]{3,4}[-. ]+\d{1,4}"
)
_SURE_DIGITS = 9  # a spreadsheet may round a longer number to fit its column


class Saved(NamedTuple):
    """How a spreadsheet has saved a file."""

    encoding: str = "utf-8"
    decimal_comma: bool = False


def cell_of(value: Any) -> str | float:
    """As a table of truth has it, so that a corrected review can become a benchmark."""
    if isinstance(value, str):
        return value
    if is_a("number", value):
        number: float = value
        return number
    if isinstance(value, list):
        entries = [list(entry.values()) if isinstance(entry, dict) else [entry] for entry in value]
        parts = [part for entry in entries for part in entry]
        if parts and all(isinstance(p, str | int) and not set(str(p)) & set(":;") for p in parts):
            return "; ".join(": ".join(map(str, entry)) for entry in entries)
    return json.dumps(value, ensure_ascii=False)


def value_of(cell: str, name: str, key: AnswerKey) -> Any:
    """Raises InputError if a truth could not hold the cell."""
    cell = _FLAGS.get(cell.casefold(), cell) if key.type == "boolean" else cell
    return answer_in(Row("review.csv", {name: cell}, lambda column: set()), name, key)


def is_same(written: str, found: str, saved: Saved) -> bool:
    """Whether a spreadsheet alone could have made `found` of what we wrote."""
    written, found = _tidy(written), _tidy(found)
    if compatible(written) == compatible(found):
        return True
    if not (written and found):
        return False
    if flag := _FLAGS.get(written.casefold()):
        return flag == (_FLAGS | _SHORT_FLAGS).get(found.casefold())
    return (
        bool(_ERROR.fullmatch(found))
        or _is_same_number(written, found, saved.decimal_comma)
        or _is_same_as_date(written.casefold(), found.casefold())
        or (not written.isascii() and _is_recoded(written, found, saved.encoding))
    )


def _tidy(text: str) -> str:
    text = re.sub(r"[\x00-\x08\x0e-\x1f\ufeff]", "", normalize("NFC", text))
    return " ".join(text.split())


def _is_same_number(written: str, found: str, decimal_comma: bool) -> bool:
    if re.match(r"0\d", found):  # a spreadsheet takes zeros off, and only a person adds them
        return False
    return any(
        ours == theirs or _is_rounded(ours, theirs, "e" in found.lower())
        for ours in _numbers(written, True)  # a German spreadsheet takes 4.875 for 4875
        for theirs in _numbers(found, decimal_comma)
    )


def _numbers(text: str, dots_may_group: bool) -> list[Decimal]:
    """What the text may mean, with either decimal mark."""
    text = text.replace("\N{MINUS SIGN}", "-")
    meanings = [text, text.replace(",", ".")]
    for mark, separators in ((".", ", '"), (",", ". '" if dots_may_group else " '")):
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{separators}]\d{{3}})+(\{mark}\d*)?", text):
            meanings.append(re.sub(f"[{separators}]", "", text).replace(",", "."))
    return [Decimal(one) for one in meanings if _NUMBER.fullmatch(one)]


def _is_rounded(ours: Decimal, theirs: Decimal, is_scientific: bool) -> bool:
    """Past its 15 digits a spreadsheet has zeros, and it shows 121935000417 as 1.21935E+11."""
    _, digits, last = theirs.as_tuple()
    assert isinstance(last, int)
    with suppress(InvalidOperation):
        if is_scientific or (last < 0 and len(digits) >= _SURE_DIGITS):
            is_shorter = len(digits) < len(ours.as_tuple().digits)
            return is_shorter and abs(ours - theirs) <= Decimal(1).scaleb(last) / 2
        if len(digits) > 15:
            unit = Decimal(1).scaleb(theirs.adjusted() - 14)
            return (not any(digits[15:]) and abs(ours - theirs) < unit) or (
                f"{float(ours):.0f}" == str(theirs)
            )
    return False


def _is_same_as_date(written: str, found: str) -> bool:
    """It makes 04-Mar or 04.03.2026 of 3-4, and in German 04. Mai of 4.5."""
    if not (_TAKEN_FOR_A_DATE.fullmatch(written) and _SHOWN_AS_A_DATE.fullmatch(found)):
        return False
    ours, theirs = _date_parts(written), _date_parts(found)
    for part in list(ours):
        if part in theirs:
            ours.remove(part)
            theirs.remove(part)
    return not ours or (len(ours) == 1 and None in theirs and 1 <= (ours[0] or 0) <= 12)


def _date_parts(text: str) -> list[int | None]:
    """None stands for a month in another language."""
    parts = re.findall(r"\d+|[^\W\d]{3,}", text)
    return [int(part) % 100 if part.isdecimal() else _MONTHS.get(part[:3]) for part in parts]


def _is_recoded(written: str, found: str, encoding: str) -> bool:
    """Opened in the wrong encoding, or saved in one that lacks its letters."""
    misread = (
        written.encode(errors="replace").decode(e, "replace") for e in ("cp1252", "mac_roman")
    )
    if found in map(_tidy, misread):
        return True
    if len(found) != len(written):  # Windows has two question marks for an emoji
        written = re.sub("[\U00010000-\U0010ffff]", "??", written)
    return len(found) == len(written) and all(
        ours == theirs or (not ours.isascii() and _may_become(ours, theirs, encoding))
        for ours, theirs in zip(written, found, strict=True)
    )


def _may_become(ours: str, theirs: str, encoding: str) -> bool:
    if theirs in "?_\ufffd" or encoding.startswith("utf"):
        return theirs in "?_\ufffd"
    if not ours.encode(encoding, "ignore"):  # Windows puts a letter that looks like it
        return True
    # The file's code page is only a guess from its few accents.
    pages = ("cp1252", "cp1250", "mac_roman", "cp850")
    return any(ours.encode(page, "ignore").decode(encoding, "ignore") == theirs for page in pages)
