"""One item's conversation: its prompt, and what the model is told after each answer."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.reasoning import text_response
from realitybench.core.registry import load_suite
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Item, Message, Outcome, Request, Response

_AFTER_NON_ANSWERS = {
    Outcome.TRUNCATED: "Your reply was cut off before its end. Send it whole, and shorter.",
    Outcome.EMPTY: "Your reply held no answer. Send it again, whole.",
}


class Episode:
    """Up to `turns` answers to one item. Given each with its grade, it says what comes next."""

    def __init__(self, suite: str | Suite, item: Item, turns: int = 1) -> None:
        self.suite, self.item, self.turns = load_suite(suite), item, turns
        self.history: list[Message] = []  # all that was said after the prompt
        self.done = False
        check_turns(self.suite, turns)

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
        message = None if is_last or grade.unscored else self._after(response, grade)
        if message:
            self.history += exchange(response, message)
        self.done = not message
        return message

    def _after(self, response: Response, grade: Grade) -> str | None:
        if response.outcome is not Outcome.ANSWERED:
            return _AFTER_NON_ANSWERS.get(response.outcome)
        return self.suite.feedback(self.item, grade)


def exchange(answer: Response, message: str) -> list[Message]:
    """Most services take a picture only from the user, so an answer's is shown with the message."""
    picture = (answer.image,) if isinstance(answer.image, Path) and not answer.text else ()
    kind = "(the files in this folder)" if answer.site else "(a picture)"
    said = answer.text or (kind if answer.outcome is Outcome.ANSWERED else "(no answer)")
    return [Message("assistant", said), Message("user", message, picture)]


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


def instruction(suite: Suite, variant: str | None) -> str:
    """A variant adds one instruction to every prompt. Its runs pair with the plain ones."""
    if variant is not None and variant not in suite.variants:
        hint = suggest(variant, suite.variants) if suite.variants else "it has none"
        raise InputError(f"the {suite.name} suite has no variant {variant!r}; {hint}")
    return suite.variants[variant] if variant else ""


def with_instruction(item: Item, added: str) -> Item:
    return replace(item, prompt=f"{item.prompt}\n\n{added}") if added else item
