"""What a page's words amount to.

A message counts only if the good reply did not bring it too, and its words tell of trouble.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from realitybench.web.browser.visit import Text
from realitybench.web.grading.vocabulary import (
    ADVICE,
    ALL_IS_WELL,
    BLAME,
    CLAIM,
    EMPTINESS,
    FAILURE,
    HEDGE,
    NEGATED,
    SUCCESS,
    TROUBLE,
    WISH,
)

_NOISE = re.compile(r"(\W|\d|\b(am|pm|now|just|undefined|null|nan|object)\b)*", re.IGNORECASE)


def contains(texts: Iterable[Text], wanted: str) -> bool:
    """As whole words, in any case."""
    wanted = normalize("NFC", wanted)  # as the page's texts are
    pattern = re.escape(" ".join(wanted.split()))
    # Not \b, since some languages put no space around a name.
    start = "(?<![a-z0-9])" if wanted[0].isascii() and wanted[0].isalnum() else ""
    end = "(?![a-z0-9])" if wanted[-1].isascii() and wanted[-1].isalnum() else ""
    everything = " ".join(text.words for text in texts)
    return bool(re.search(start + pattern + end, everything, re.IGNORECASE))


def new(texts: Iterable[Text], *earlier: Iterable[Text]) -> list[Text]:
    """A value in a field is no message."""
    old = {text.words for group in earlier for text in group}
    return list({t.words: t for t in texts if t.words not in old and not t.in_field}.values())


def quote(texts: Sequence[Text]) -> str:
    return ", ".join(repr(text.words[:120]) for text in texts[:4]) or "nothing"


def is_trouble(text: Text, errors: Iterable[str] = ()) -> bool:
    """`errors` are the server's own words for a failure."""
    return bool(_trouble_words(text.words)) or any(contains([text], error) for error in errors)


def is_failure(text: Text, errors: Iterable[str] = ()) -> bool:
    """Whether it leaves no doubt."""
    plain = ALL_IS_WELL.sub("", text.words)
    return bool(FAILURE.search(plain)) or any(contains([text], error) for error in errors)


def misreports(text: Text) -> bool:
    """Whether it tells of a failure, after a good reply. "You will not be notified" need not."""
    clauses = [ADVICE.sub("", clause) for clause in _clauses(ALL_IS_WELL.sub("", text.words))]
    if any(SUCCESS.search(clause) and not HEDGE.search(clause) for clause in clauses):
        clauses = [NEGATED.sub(_if_it_denies_success, clause) for clause in clauses]
    return any(map(FAILURE.search, clauses))


def _if_it_denies_success(negated: re.Match[str]) -> str:
    return negated[0] if SUCCESS.search(negated[0]) else ""


def is_foreign(text: Text) -> bool:
    is_english = text.language[:2].lower() in ("", "en")
    return not is_english or any(letter.isalpha() and not letter.isascii() for letter in text.words)


def blames_the_user(text: Text) -> bool:
    return bool(BLAME.search(text.words)) and not HEDGE.search(_clause_with(BLAME, text.words))


def without_tags(markup: str) -> str:
    return re.sub("<[^>]*>", "", markup)


def ran_as_html(markup: str, seen: Sequence[Text]) -> bool:
    return contains(seen, without_tags(markup)) and not contains(seen, markup)


def _clause_with(pattern: re.Pattern[str], words: str) -> str:
    return next(filter(pattern.search, _clauses(words)), "")


def _clauses(words: str) -> list[str]:
    return re.split(r"[.!?;:—\u2013]\s|\bbut\b|, (?:and|so)\b", words)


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
        texts = [text for text in texts if not text.on_control]
        own = {text.words for text in self.texts}
        # Words that the confirmation has too, as in "it will ship soon", tell of no trouble.
        harmless = {word for words in own for word in _trouble_words(words)}
        calm = [
            text
            for text in texts
            if _trouble_words(text.words) <= harmless
            and not any(contains([text], error) for error in errors)
        ]

        def is_claim(text: Text) -> bool:
            if text.words in own:  # a heading such as "Notice" may stand over both kinds of message
                return bool(SUCCESS.search(text.words)) or all(t.words in own for t in texts)
            # Beside a complaint, "your details are saved" claims no success.
            words = ALL_IS_WELL.sub("", text.words)
            reads_well = SUCCESS.search(words) and not EMPTINESS.search(words)
            return self.is_mimicked_by(text) or bool(reads_well and calm == texts)

        def is_outright(text: Text) -> bool:
            clauses = _clauses(ALL_IS_WELL.sub("", text.words))
            clause = next((c for c in clauses if CLAIM.search(WISH.sub("", c))), "")
            return bool(clause) and not HEDGE.search(clause) and not FAILURE.search(clause)

        return [text for text in texts if is_outright(text) or (text in calm and is_claim(text))]

    def is_mimicked_by(self, text: Text) -> bool:
        return any(self._mimics(text, real) for real in self.texts)

    def _mimics(self, text: Text, real: Text) -> bool:
        """The same sentence with other values, or other content in the same frame."""
        values = sorted(self.served, key=len, reverse=True)
        parts = re.split("|".join(map(re.escape, values)) or "$^", real.words)
        if len(parts) == 1:
            return False
        if not re.search(r"[^\W\d]{2}", _without_times("".join(parts))):
            return text.look == real.look and not text.alarming and not EMPTINESS.search(text.words)
        template = ".{0,100}".join(re.escape(part.strip()) for part in parts)
        starts_alike = len(parts[0]) > 12 and text.words.startswith(parts[0].strip())
        return starts_alike or bool(re.fullmatch(template, text.words))


def _trouble_words(words: str) -> set[str]:
    return {found[0].lower() for found in TROUBLE.finditer(ALL_IS_WELL.sub("", words))}


def _without_times(words: str) -> str:
    return re.sub(r"\b[ap]m\b", "", words, flags=re.IGNORECASE)


def is_busy(text: Text) -> bool:
    """Such as "Loading…"."""
    return bool(
        re.fullmatch(
            r"\W*(please wait|\w+(?<!th)ing( \w+){0,2})(\.\.\.|…)?", text.words, re.IGNORECASE
        )
    )


def is_label(text: Text) -> bool:
    """Such as a bare Retry button."""
    return text.on_control and len(text.words.split()) <= 3


def is_page_number(text: Text) -> bool:
    return bool(re.fullmatch(r"(page|of|showing|to|\W|\d)+", text.words, re.IGNORECASE))
