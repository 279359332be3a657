"""A brief's names and readings in plain words, all taken from the brief itself."""

import re
from functools import lru_cache

from realitybench.photo.briefs import AnswerKey, Brief


def subject_of(brief: Brief) -> str:
    """As in "a photo of …"."""
    return _subject(brief.setting, brief.name)


def question_of(key: AnswerKey) -> str:
    """Without what only a model needs: how to answer, and what each choice means."""
    return _question(key.question, key.type)


def words_of(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).replace("_", " ")


def sentence(text: str) -> str:
    text = text.strip()
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


@lru_cache(maxsize=1024)
def _subject(setting: str, name: str) -> str:
    found = re.search(r"should document (.+?)(?:, for [^.]*)?\.(?:\s|$)", setting)
    if not found:
        return f"the {words_of(name)}"
    return found[1]


@lru_cache(maxsize=1024)
def _question(question: str, kind: str) -> str:
    first, mark, _ = question.partition("?")
    first = re.sub(r" \((?:true|false)\)", "", first)
    ending = {"boolean": ", or is ", "choice": ": "}.get(kind)  # the other answers follow
    return (first.partition(ending)[0] if ending else first) + mark
