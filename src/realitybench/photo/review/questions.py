"""What the model is asked about a photo, and what it has answered so far.

An item's id stands for a photo's content and a prompt. A brief's earlier prompts are kept, so an
answer outlives a change of our wording. A brief of the user's that changes is another brief.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from realitybench.core.io.digests import data_sha256
from realitybench.core.store.journal import Record
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, Outcome
from realitybench.photo.briefs import (
    VERDICT,
    AnswerKey,
    Brief,
    built_in_briefs,
    field_schema,
    object_schema,
    problems_key,
    review_briefs,
)
from realitybench.photo.grading.replies import read_reply
from realitybench.photo.problems import problems_in
from realitybench.photo.review.survey import PhotoFile
from realitybench.photo.review.words import subject_of
from realitybench.photo.sets.photo_folder import ENVIRONMENT, NO_ENVIRONMENT

MOST_QUOTED = 300  # characters of a reply that has no verdict


@dataclass
class ModelAnswer:
    status: str = "pending"
    values: dict[str, Any] = field(default_factory=dict)  # by each key that was asked; may be None
    problems: tuple[str, ...] | None = None  # None if the model was not asked for them
    detail: str | None = None  # may be passed on
    error: str | None = None  # in another program's words, which may hold a path or a credential

    @property
    def has_verdict(self) -> bool:
        return self.status in ("accepted", "rejected")


class Questions:
    """An item's `truth` is the schema of its reply."""

    def __init__(self, own: Mapping[str, Brief], prompts: dict[str, list[str]]) -> None:
        """Adds today's prompts to `prompts`, which has those of earlier reviews."""
        self.briefs = {**review_briefs(), **own}
        self._own, self._prompts, self._released = own, {}, {}
        for name, brief in self.briefs.items():
            released = own.get(name) or built_in_briefs().get(name)
            used = prompts.setdefault(data_sha256(brief.prompt)[:16] if name in own else name, [])
            used += [brief.field_prompt] * (brief.field_prompt not in used)
            self._prompts[name] = [released.prompt, *used] if released else used
            self._released[name] = released
        self._current = {
            name: (brief.field_prompt, field_schema(brief.keys))
            for name, brief in self.briefs.items()
        }
        choice = AnswerKey("choice", choices=(*self.briefs, NO_ENVIRONMENT))
        self._sorting = _sorting_prompt(self.briefs), object_schema({ENVIRONMENT: choice})

    def judging(self, photo: PhotoFile, environment: str) -> Item:
        prompt, schema = self._current[environment]
        return Item(_id(photo.sha256, prompt), prompt, schema, (photo.path,))

    def sorting(self, photo: PhotoFile) -> Item:
        """Only a new brief of the user's makes it another question."""
        prompt, schema = self._sorting
        return Item(_id(photo.sha256, f"sort {sorted(self._own)}"), prompt, schema, (photo.path,))

    def ids(self, photo: PhotoFile) -> Iterator[str]:
        """Of all that may ever have been asked about it."""
        yield self.sorting(photo).id
        yield from (_id(photo.sha256, one) for prompts in self._prompts.values() for one in prompts)

    def ids_in(self, photo: PhotoFile, environment: str) -> list[str]:
        return [_id(photo.sha256, prompt) for prompt in self._prompts[environment]]

    def sorted_as(self, photo: PhotoFile, stored: Responses) -> tuple[str | None, ModelAnswer]:
        """The environment that the model has chosen, or else why there is none."""
        record = stored.record((self.sorting(photo).id, 0, 0))
        if not record or record["outcome"] != Outcome.ANSWERED:
            return None, _unanswered(record)
        text = record.get("text", "")
        chosen = read_reply(text, [ENVIRONMENT]).values.get(ENVIRONMENT, text.strip(' \n".`'))
        for name in (*self.briefs, NO_ENVIRONMENT, "none of these"):
            if str(chosen).casefold().replace(" ", "_") == name.casefold().replace(" ", "_"):
                return name if name in self.briefs else NO_ENVIRONMENT, ModelAnswer()
        return None, ModelAnswer("no_verdict", detail=f"asked what it shows, {_quoted(text)}")

    def answer(self, photo: PhotoFile, environment: str, stored: Responses) -> ModelAnswer:
        """The first verdict stands. A later reply adds only what the first was not asked."""
        found, keys = ModelAnswer(), self.briefs[environment].keys
        for prompt in self._prompts[environment]:
            if record := stored.record((_id(photo.sha256, prompt), 0, 0)):
                new = _answer(record, prompt, keys)
                if not found.has_verdict:
                    found = new
                elif new.has_verdict:
                    found.values = new.values | found.values
                    found.problems = new.problems if found.problems is None else found.problems
        return found

    def released_answers(self, sha256: str, stored: Responses) -> dict[str, ModelAnswer]:
        """By environment, those that were given to the prompts of 0.1.0."""
        return {
            name: _answer(record, brief.prompt, brief.keys)
            for name, brief in self._released.items()
            if brief and (record := stored.record((_id(sha256, brief.prompt), 0, 0)))
        }


def _id(sha256: str, prompt: str) -> str:
    return hashlib.sha256(f"{sha256} {prompt}".encode()).hexdigest()[:24]


def _answer(record: Record, prompt: str, keys: Collection[str]) -> ModelAnswer:
    if record["outcome"] != Outcome.ANSWERED:
        return _unanswered(record)

    def is_asked(key: str) -> bool:
        return f"\n- {json.dumps(key, ensure_ascii=False)} (" in prompt

    text, listed = record.get("text", ""), problems_key(keys)
    given = read_reply(text, [VERDICT, *keys]).values
    values = {key: given.get(key) for key in keys if is_asked(key)}
    if not isinstance(given.get(VERDICT), bool):
        return ModelAnswer("no_verdict", values, detail=_quoted(text))
    problems = problems_in(given.get(listed)) if is_asked(listed) else None
    return ModelAnswer("accepted" if given[VERDICT] else "rejected", values, problems)


def _unanswered(record: Record | None) -> ModelAnswer:
    if record is None:
        return ModelAnswer()
    outcome, error = record["outcome"], record.get("detail")
    code = re.search(r"\bHTTP \d{3}\b", error or "")
    status = "failed" if outcome == Outcome.FAILED else "no_verdict"
    return ModelAnswer(status, detail=code[0] if code else outcome, error=error)


def _quoted(text: str) -> str:
    return f"it replied: {text[:MOST_QUOTED]}"


def _sorting_prompt(briefs: Mapping[str, Brief]) -> str:
    kinds = [
        f"- {json.dumps(name, ensure_ascii=False)}: a photo of {subject_of(brief)}."
        + ("" if brief is review_briefs().get(name) else f" {brief.setting} {brief.requirement}")
        for name, brief in briefs.items()
    ]
    return "\n\n".join(
        [
            "A crew has sent in this photo from a job, without saying what it is of. Which of "
            "these was it meant to be? Go by its subject, however badly it is taken.",
            "\n".join([*kinds, f'- "{NO_ENVIRONMENT}": none of these.']),
            "Reply with one bare JSON object: no code fence and no other text. It must have "
            f'exactly one key, "{ENVIRONMENT}", whose value is one of the quoted names.',
        ]
    )
