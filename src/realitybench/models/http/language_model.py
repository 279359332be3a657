"""What the routes to a language model share: finding a token limit that the server takes."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from realitybench.core.settings import ModelOptions
from realitybench.core.types import Outcome, Request, Response
from realitybench.models.http.failures import Rejected
from realitybench.models.http.remote import RemoteModel, Said, conversation
from realitybench.models.http.services import Service

LEAST_MAX_TOKENS = 256  # a refused limit is not lowered past this
LEAST_PROMPT_ROOM = 1024  # tokens that are left for a prompt whose length is not told

_ABOUT_LIMIT = r"max.(\w+.)?tokens|context.(length|window|size)"
_CONTEXT = re.compile(r"context.(?:length|window|size|limit)\D{0,20}(\d+)", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"(?:at most|maximum|up to|less than|limit|[<>]|\[1,)\D{0,40}?(\d+)")
_PROMPT_TOKENS = re.compile(r"(at least )?(\d+) (?:input tokens|in the messages|of text input)")


class Question(NamedTuple):
    messages: Sequence[Said]
    schema: Mapping[str, Any] | None
    limit: int
    probabilities: bool = False


class LanguageModel(RemoteModel):
    def __init__(self, name: str, options: ModelOptions, max_tokens: int, service: Service) -> None:
        super().__init__(name, options, service, max_tokens=max_tokens)
        self._asked_limit = self._limit = max_tokens

    @abstractmethod
    def _ask(self, question: Question) -> Response: ...

    def _respond(self, request: Request) -> Response:
        messages, adjustments = conversation(request)
        limit = min(self._limit, request.max_tokens or self._limit)
        schema = request.schema if self.options.structured else None
        lasting = self._limit
        while True:
            try:
                response = self._ask(Question(messages, schema, limit, request.probabilities))
                break
            except Rejected as rejection:
                said = rejection.message
                if not rejection.is_about(_ABOUT_LIMIT):
                    raise
                if (limit := _lowered(limit, said)) < LEAST_MAX_TOKENS:
                    raise
                if "context" not in said.lower():  # else it depends on this prompt's length
                    lasting = limit
        self._limit = min(self._limit, lasting)  # only now is it sure that the limit was the cause
        if limit < self._asked_limit:
            adjustments["max_tokens"] = f"lowered from {self._asked_limit} to {limit}"
        if response.outcome is Outcome.TRUNCATED and is_cut_short(response, limit):
            note = f"the server stopped at {response.output_tokens} of {limit}"
            response = replace(response, detail=f"{response.detail}: {note} tokens")
        return replace(response, adjustments=adjustments)


def is_cut_short(response: Response, limit: int) -> bool:
    """Whether something other than our limit ended it, such as a full context."""
    at_a_limit = response.detail == "reached the token limit"
    return at_a_limit and response.output_tokens is not None and response.output_tokens < limit / 2


def _lowered(limit: int, said: str) -> int:
    """The limit that the server's message points to, or else half."""
    context, prompt = _CONTEXT.search(said), _PROMPT_TOKENS.search(said)
    if context and prompt:
        # vLLM's "at least" only follows from the limit that we asked for.
        room = max(LEAST_PROMPT_ROOM, 2 * int(prompt[2])) if prompt[1] else int(prompt[2])
        stated = [int(context[1]) - room]
    elif "context" in said.lower():
        stated = []
    else:
        stated = [int(number) for number in _STATED_LIMIT.findall(re.sub(r"(?<=\d),", "", said))]
    return max((n for n in stated if LEAST_MAX_TOKENS <= n < limit), default=limit // 2)
