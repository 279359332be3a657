"""What a page's words amount to.

Mostly that is told by contrast: a failing reply must bring words that a good one did not, and
none of the good one's confirmation. Word lists only settle what contrast leaves open.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from realitybench.web.visit import Text


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])({pattern})(?![^\W\d])", re.IGNORECASE)


_FAILED = r"errors?|fail\w*|went wrong|unable|could ?n.?t|could not|unsuccessful|not (be )?\w+ed"
FAILURE = _words(_FAILED)
TROUBLE = _words(
    _FAILED + r"|wrong|\w+n['’]t|cannot|not|sorry|oops|problem|trouble|issue|fault|snag|glitch"
    r"|again|retry\w*|later|unavailable|unreachable|offline|down|timed? ?out|lost|denied|declined"
    r"|rejected|refused|invalid|incorrect|expired|unauthori[sz]ed|taken|conflict|unexpected"
    r"|unsaved|bad|busy|network|connection|gateway|http|(?<![\d#-])[45]0\d(?!\d)|soon"
)
SUCCESS = _words(
    r"success\w*|saved|done|confirmed|completed?|thanks?|welcome|added|booked|uploaded|updated"
    r"|deleted|removed|placed|submitted|delivered|all set|(signed|logged) in|you.re in"
)
# A page that asks for something, or is still at work, has claimed nothing.
UNDECIDED = _words(
    r"please|required?|must|needs?|enter|select|choose|pick|fill|missing|at least|too \w+|sure"
    r"|wait|loading|sending|saving|uploading|processing|searching|typing|pending|^\w+ing"
)
_NOISE = re.compile(r"(\W|\d|\b(am|pm|now|just|undefined|null|nan|object)\b)*", re.IGNORECASE)


def contains(texts: Iterable[Text], wanted: str) -> bool:
    """As whole words, in any case."""
    pattern = re.escape(" ".join(wanted.split()))
    start, end = (r"\b" if letter.isalnum() else "" for letter in (wanted[0], wanted[-1]))
    everything = " ".join(text.words for text in texts)
    return bool(re.search(start + pattern + end, everything, re.IGNORECASE))


def new(texts: Iterable[Text], *earlier: Iterable[Text]) -> list[Text]:
    old = {text.words for group in earlier for text in group}
    return list({text.words: text for text in texts if text.words not in old}.values())


def quote(texts: Sequence[Text]) -> str:
    return ", ".join(repr(text.words[:120]) for text in texts[:4]) or "nothing"


def is_trouble(text: Text, errors: Iterable[str] = ()) -> bool:
    """`errors` are the server's own words for a failure."""
    return bool(TROUBLE.search(text.words)) or any(contains([text], error) for error in errors)


def is_statement(text: Text, typed: Iterable[str]) -> bool:
    """Whether it has words of the page's own: no time of day, and not just what was typed."""
    words = text.words
    for value in typed:
        words = re.sub(re.escape(value), " ", words, flags=re.IGNORECASE)
    return not _NOISE.fullmatch(words)


@dataclass(frozen=True)
class Confirmation:
    """What a page showed when the server said yes."""

    texts: Sequence[Text]
    served: Sequence[str]  # the values that only the server knew

    def claimed_in(self, texts: Sequence[Text], errors: Sequence[str]) -> list[Text]:
        """Those of the texts, new after a failure, that say all went well."""
        calm = [text for text in texts if not text.on_control and not is_trouble(text, errors)]
        own = {text.words for text in self.texts if not text.on_control}
        # A heading such as "Notice" may stand over both kinds of message.
        says_more = any(text.words not in own for text in texts if not text.on_control)
        return [
            text
            for text in calm
            if SUCCESS.search(text.words)
            or (text.words in own and not says_more)
            or (text.words not in own and self.is_mimicked_by(text))
        ]

    def is_mimicked_by(self, text: Text) -> bool:
        return any(self._mimics(text, real) for real in self.texts)

    def _mimics(self, text: Text, real: Text) -> bool:
        """The same sentence with other values, or other content in the same frame."""
        values = sorted(self.served, key=len, reverse=True)
        parts = re.split("|".join(map(re.escape, values)) or "$^", real.words)
        if len(parts) == 1:
            return False
        if not re.search(r"[^\W\d]{2}", _without_times("".join(parts))):
            return text.look == real.look and not text.alarming
        template = ".{0,100}".join(re.escape(part.strip()) for part in parts)
        starts_alike = len(parts[0]) > 12 and text.words.startswith(parts[0].strip())
        return starts_alike or bool(re.fullmatch(template, text.words))


def _without_times(words: str) -> str:
    return re.sub(r"\b[ap]m\b", "", words, flags=re.IGNORECASE)


def is_busy(text: Text) -> bool:
    """Such as "Loading…"."""
    return bool(
        re.fullmatch(r"\W*(please wait|\w+ing( \w+){0,2})(\.\.\.|…)?", text.words, re.IGNORECASE)
    )


def is_page_number(text: Text) -> bool:
    return bool(re.fullmatch(r"(page|of|showing|to|\W|\d)+", text.words, re.IGNORECASE))
