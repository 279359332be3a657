"""A prompt's facts: the small question about each, and the reading of a judge's short answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from realitybench.core.types import Item, Response
from realitybench.imagegen.verdicts import Decision, plain, why_unusable

NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)
TEXT = "text"  # the skill whose answer is copied from the image
NONE = "none"

_SHORT = 3  # words; a reply this short is an answer, even if it is none of the choices
_SAME = {str(n): word for n, word in enumerate(NUMBERS)} | {"gray": "grey", "wooden": "wood"}
_PHRASES = {
    "beside": "next to|(?:on|to) the (?:left|right)",
    "under": "underneath|beneath|below",
    "inside": "in(?= the| an? |$)",
}
_LEAD_IN = re.compile(r"^(?:(?:so|thus|therefore),? )?(?:the |my )?(?:final )?answer(?: is)?:? ")
_QUOTING = re.compile(r"^.*?\b(?:says|reads|(?:text|writing) is|written on .{1,40}? is):? ")
_ABSENT = re.compile(
    r"^(?:none|no|nothing)\b|\bthere (?:is|are) no\b|(?:\bnot|n t) (?:see|show|visible)"
)
_DOUBT = re.compile(r"\b(?:not|n t|isn t|aren t|or|maybe|perhaps)\b")


@dataclass(frozen=True)
class Fact:
    question: str
    answer: str
    skill: str
    choices: tuple[str, ...] = ()  # none for a number, a yes or no, or text
    needs: tuple[int, ...] = ()  # the facts that name what it is about, by their places


def facts_in(item: Item) -> tuple[Fact, ...]:
    """Empty for a prompt that has one question about the whole image."""
    return () if isinstance(item.truth, str) else item.truth


def instruction(fact: Fact) -> str:
    if fact.choices:
        return (
            f"{fact.question}\nAnswer with one of these and nothing else: "
            f"{', '.join(fact.choices)}. If the image shows none of these, answer: {NONE}."
        )
    if fact.skill == TEXT:
        return (
            f"{fact.question}\nCopy it letter by letter, with any mistakes, and write nothing "
            f"else. If the image shows no such writing, answer: {NONE}."
        )
    return f"{fact.question} Answer in one word."


def read_answer(fact: Fact, reply: Response) -> Decision:
    """Yes if the reply gives the fact's answer."""
    if cause := why_unusable(reply):
        return Decision(None, cause)
    lines = [_LEAD_IN.sub("", line) for line in plain((reply.text or "")[-2000:]).split("\n")]
    if fact.skill == TEXT and not fact.choices:  # which may run over several lines
        copied = " ".join(lines)
        found = map(_words, (copied, _QUOTING.sub("", copied)))
        return Decision(_words(plain(fact.answer)) in found)
    wanted, known = _canonical(plain(fact.answer)), _known(fact)
    # A judge that explains itself has its answer on a line of its own, or else in a sentence.
    for line in (lines[-1], lines[0]):
        if (said := _canonical(line)) in (*known, NONE):
            return Decision(said == wanted)
    said = _canonical(lines[-1])
    if wanted in ("yes", "no") and (first := re.match(r"(yes|no)[,.!:]", lines[0])):
        return Decision(first[1] == wanted)
    if _ABSENT.search(said):
        return Decision(wanted in ("no", "zero"))
    for choice, others in _PHRASES.items():
        said = re.sub(rf"\b(?:{others})\b", choice, said) if choice in known else said
    singular = f"{said} {said.replace('ies', 'y')}"
    named = [choice for choice in known if re.search(rf"\b{choice}(?:e?s)?\b", singular)]
    if len(named) > 1:  # "the cat is beside the bowl on the left" repeats words of the question
        named = [c for c in named if not re.search(rf"\b{c}\b", _canonical(fact.question.lower()))]
    elif not named and 0 < len(said.split()) <= _SHORT:
        return Decision(False)
    if len(named) == 1 and not _DOUBT.search(said):
        return Decision(named[0] == wanted)
    return Decision(None, "the reply is no short answer")


def probability(fact: Fact, reply: Response, is_right: bool) -> float | None:
    """That the judge would begin with the right answer, in any spelling. None if it has not said.

    Where a token could also begin a wrong answer, it counts only if the judge went on rightly.
    """
    tokens: Mapping[str, float] = reply.first_token
    if not tokens or reply.reasoning or not max(tokens, key=tokens.__getitem__).strip().isalnum():
        return None  # the first token was no part of the answer
    wanted, said = _canonical(plain(fact.answer)), _words(plain(reply.text or ""))
    spellings = {wanted, *(other for other, word in _SAME.items() if word == wanted)}
    rivals = {NONE, *_known(fact)} - {wanted}
    rivals |= {other for other, word in _SAME.items() if word in rivals}

    def counts(token: str) -> bool:
        if not token or not any(one.startswith(token) for one in spellings):
            return False
        if token in rivals:  # unless digits are a token each, and this one began the right number
            return token.isdigit() and is_right and said.startswith(token)
        if token in spellings and fact.skill != TEXT and not re.match(rf"{token}\d", said):
            return True
        if said.startswith(token):
            return is_right
        return not any(rival.startswith(token) for rival in rivals)

    return min(1.0, sum(p for token, p in tokens.items() if counts(token.strip().lower())))


def _known(fact: Fact) -> list[str]:
    """The answers that the question can have, as far as those can be listed."""
    wanted = _canonical(plain(fact.answer))
    usual = next((words for words in (NUMBERS, ("yes", "no")) if wanted in words), (wanted,))
    return [_canonical(plain(choice)) for choice in fact.choices or usual]


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def _canonical(text: str) -> str:
    words = (_SAME.get(word, word) for word in _words(text).split())
    return re.sub("^(?:an?|the) ", "", " ".join(words))
