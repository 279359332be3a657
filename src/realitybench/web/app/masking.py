"""Take secrets out of a grade, in each form that evidence may quote them in."""

import base64
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote

from realitybench.core.types import Grade

MASK = "[secret]"
SHORTEST_GUESSED = 8  # a shorter cookie, such as "dark", is a setting
# Evidence is cut short, so this much of a secret's start is masked too.
_START, _START_OF_GUESSED = 6, 12


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self.starts: set[str] = set()
        self._rests: set[tuple[re.Pattern[str], str]] = set()  # what follows each start
        for secret in secrets:
            self._add(secret, _START)

    def guess(self, values: Iterable[str]) -> None:
        """Of cookies, storage and a query, which do not say whether they are secret."""
        for value in values:
            if len(value.strip()) >= SHORTEST_GUESSED:
                self._add(value, len(value) if "://" in value else _START_OF_GUESSED)

    def text(self, text: str) -> str:
        spans = sorted(
            (found.start(), _end(text, found.end(), rest))
            for begins, rest in self._rests
            for found in begins.finditer(text)
            if found[0].strip()
        )
        kept, position = [], 0
        for begin, end in spans:
            kept += [text[position:begin], MASK] if begin >= position else []
            position = max(position, end)
        return "".join(kept) + text[position:]

    def grade(self, grade: Grade) -> Grade:
        checks = [
            replace(
                check,
                expected=self.text(check.expected),
                observed=self.text(check.observed),
                evidence={
                    key: part if key == "category" else self._all(part)
                    for key, part in check.evidence.items()
                },
            )
            for check in grade.checks
        ]
        return replace(grade, checks=checks, unscored=grade.unscored and self.text(grade.unscored))

    def _all(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: self._all(inner) for key, inner in part.items()}
        if isinstance(part, list | tuple):
            return [self._all(inner) for inner in part]
        return self.text(part) if isinstance(part, str) else part

    def _add(self, secret: str, start: int) -> None:
        encoded = base64.b64encode(secret.encode(errors="replace")).decode().rstrip("=")
        for form in {secret, unquote(secret), encoded}:
            begins = "".join(_letter(letter).pattern for letter in form[:start])
            self._rests.add((re.compile(begins, re.IGNORECASE), form[start:]))
            self.starts.add(form[:start])


@cache
def _letter(letter: str) -> re.Pattern[str]:
    """As it is, or escaped for a URL, JSON, Python or a pattern. Each escapes other letters."""
    ways = ["".join(f"%{byte:02x}" for byte in letter.encode(errors="replace"))]
    escapes = (json.dumps(letter), ascii(letter), f"'\\u{ord(letter):04x}'")
    ways += [re.escape(e[1:-1]).replace(r"\\", r"\\*+") for e in escapes if e[1] == "\\"]
    ways += [rf"\\*+{re.escape(letter)}"]
    if letter.isspace():  # a page joins runs of them
        ways += [r"[\s+]", ""]
    return re.compile(f"(?:{'|'.join(ways)})", re.IGNORECASE)


def _end(text: str, position: int, rest: str) -> int:
    for letter in rest:
        if not (found := _letter(letter).match(text, position)):
            break
        position = found.end()
    return position
