"""One item's conversation: its prompt, and what the model is told after each answer."""

import shutil
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.images import file_ending
from realitybench.core.io.reasoning import text_response
from realitybench.core.registry import load_suite
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Item, ItemSet, Message, Outcome, Request, Response

_AFTER_NON_ANSWERS = {
    Outcome.TRUNCATED: "Your reply was cut off before its end. Send it whole, and shorter.",
    Outcome.EMPTY: "Your reply held no answer. Send it again, whole.",
}


class Episode:
    """Up to `turns` answers to one item, for a trainer that plays the turns itself.

    Until it is `done`, send its `conversation` to the model, grade the answer against its `item`,
    and give both to `step`. The item's truth changes where a message shows something new, as a
    retake does. Items for this come from `items(..., turns=N)`, and a message's images last
    as long as the episode.
    """

    def __init__(self, suite: str | Suite, item: Item, turns: int = 1) -> None:
        self.suite, self.item, self.turns = load_suite(suite), item, turns
        self.history: list[Message] = []  # all that was said after the prompt
        self.done = False
        check_turns(self.suite, turns)
        if turns > 1:
            self.suite.prepare_turns([item])

    @property
    def conversation(self) -> list[dict[str, Any]]:
        """What to send for the next answer."""
        return as_chat(Request(self.item, history=self.history).messages)

    def step(self, answer: object, grade: Grade) -> str | None:
        """Gives the next message, or None at the end. `answer` is what `grade` was given."""
        response = answer if isinstance(answer, Response) else Response(Outcome.ANSWERED)
        if answer is None or isinstance(answer, str):
            response = text_response(answer or "")
        is_last = self.done or len(self.history) // 2 + 1 >= self.turns
        message = None if self.done else message_after(self.suite, self.item, response, grade)
        if is_last or not message:
            self.done = True
            return None
        images = []
        if response.outcome is Outcome.ANSWERED and (
            seen := self.suite.observe(self.item, response)
        ):
            self.item = self.suite.with_facts(self.item, seen.facts)
            for number, content in enumerate(seen.images):
                images.append(self._folder / f"{len(self.history)}-{number}{file_ending(content)}")
                images[-1].write_bytes(content)
        self.history += exchange(response, Message("user", message, tuple(images)))
        return message

    @cached_property
    def _folder(self) -> Path:
        """For the messages' images, which last as long as the episode's object."""
        folder = Path(mkdtemp(prefix="realitybench-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder


def message_after(suite: Suite, item: Item, response: Response, grade: Grade) -> str | None:
    """None if the episode ends with this answer."""
    if grade.unscored:
        return None
    if response.outcome is not Outcome.ANSWERED:
        return _AFTER_NON_ANSWERS.get(response.outcome)
    return suite.feedback(item, grade)


def exchange(answer: Response, message: Message) -> Sequence[Message]:
    """Most services take a picture only from the user, so an answer's is shown with the message."""
    picture = (answer.image,) if isinstance(answer.image, Path) and not answer.text else ()
    kind = "(the files in this folder)" if answer.site else "(a picture)"
    said = answer.text or (kind if answer.outcome is Outcome.ANSWERED else "(no answer)")
    return Message("assistant", said), message._replace(images=picture + message.images)


def as_chat(messages: Iterable[Message]) -> list[dict[str, Any]]:
    return [
        {"role": role, "content": text, **({"images": list(images)} if images else {})}
        for role, text, images in messages
    ]


def check_turns(suite: Suite, turns: int) -> None:
    if turns < 1:
        raise InputError("turns must be at least 1")
    if turns > 1 and type(suite).feedback is Suite.feedback:
        raise InputError(f"the {suite.name} suite gives no feedback, so it takes no --turns")


def items_for(suite: Suite, data: str | None, turns: int) -> ItemSet:
    return suite.items_for_turns(data) if turns > 1 else suite.items(data)


def instruction(suite: Suite, variant: str | None) -> str:
    """A variant adds one instruction to every prompt. Its runs pair with the plain ones."""
    if variant is not None and variant not in suite.variants:
        hint = suggest(variant, suite.variants) if suite.variants else "it has none"
        raise InputError(f"the {suite.name} suite has no variant {variant!r}; {hint}")
    return suite.variants[variant] if variant else ""


def with_instruction(item: Item, added: str) -> Item:
    return replace(item, prompt=f"{item.prompt}\n\n{added}") if added else item
