"""Keep the credentials of a command line out of what its program prints and writes."""

import os
import re

from realitybench.core.store.secrets import SHORTEST
from realitybench.models.http.keys import SECRET_FROM

_NAME = r"(?:key|token|secret|passw(?:or)?d|auth)"
# The value of a flag, a variable or a header that is named so, or the password in a URL.
_NAMED = re.compile(
    rf"""(?:(?<!\S)-[\w-]*{_NAME} +|{_NAME}=|-{_NAME}: *|Bearer +)["']?([^\s"'$-][^\s"';]*)"""
    r"|://[^\s/:]+:([^\s/@]+)@",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"""(?<![^\s="'])\w[\w+-]{7,}(?![^\s;="'])""")  # no flag, path or file
_VARIABLES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")


class Secrets:
    def __init__(self, command: str) -> None:
        named = {value or password for value, password in _NAMED.findall(command)}
        named |= {value.strip() for name, value in os.environ.items() if name.endswith(_VARIABLES)}
        self._sure = set(filter(_is_no_word, named))
        self._likely = named | set(filter(_is_no_word, _ARGUMENT.findall(command)))

    def in_answer(self, content: bytes) -> bytes:
        """Only what is surely one, since a changed answer could change a grade."""
        return _replaced(content, self._sure, SECRET_FROM)

    def in_log(self, text: str) -> str:
        content = text.encode(errors="replace")
        return _replaced(content, self._likely, SHORTEST).decode(errors="replace")


def _is_no_word(text: str) -> bool:
    return not text.isalpha() or len(text) >= 20


def _replaced(content: bytes, secrets: set[str], shortest: int) -> bytes:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= shortest:
            content = content.replace(os.fsencode(secret), b"[key]")
    return content
