"""Take secrets out of a grade, in each form that evidence may quote them in."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from realitybench.core.types import Grade

MASK = "[secret]"
SHORTEST_GUESSED = 8  # a shorter cookie, such as "dark", is a setting
# Evidence is cut short, so this much of a secret's start is masked too.
_START, _START_OF_GUESSED = 6, 12


class Masker:
    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.forms: set[str] = set()
        self._starts: dict[str, set[str]] = {}
        for secret in secrets.values():
            self._add(secret, _START)

    def guess(self, values: Iterable[str]) -> None:
        """Of cookies, storage and headers, which do not say whether they are secret."""
        for value in values:
            if len(value.strip()) >= SHORTEST_GUESSED:
                self._add(value, len(value) if "://" in value else _START_OF_GUESSED)

    def text(self, text: str) -> str:
        spans = sorted(
            (found.start(), _end(text, found.start(), form))
            for start, forms in self._starts.items()
            for found in re.finditer(re.escape(start), text, re.IGNORECASE)
            for form in forms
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
        sent = {secret, " ".join(secret.split()), unquote(secret), re.escape(secret)}
        sent |= {
            quote(secret, errors="replace", safe=safe) for safe in ("", "!*'()", "!$&()*+,/:;=?@")
        }
        sent |= {quote_plus(secret, "*", errors="replace").replace("~", "%7E")}
        sent |= {base64.b64encode(secret.encode(errors="replace")).decode().rstrip("=")}
        sent |= {
            json.dumps(form, ensure_ascii=only)[1:-1] for form in sent for only in (False, True)
        }
        # Python quotes a text in two ways, by whether it also holds a double quote.
        for form in {*sent, *(repr(f)[1:-1] for f in sent), *(repr(f + '"')[1:-2] for f in sent)}:
            self.forms.add(form)
            self._starts.setdefault(form[:start], set()).add(form)


def _end(text: str, begin: int, form: str) -> int:
    pairs = zip(text[begin : begin + len(form)], form, strict=False)
    same = next((n for n, (a, b) in enumerate(pairs) if a.lower() != b.lower()), len(form))
    return min(begin + same, len(text))
