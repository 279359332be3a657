"""Text from any OpenAI-compatible endpoint: by chat completions, unless it names Responses."""

import re
from dataclasses import replace
from typing import Any

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.settings import ModelOptions
from realitybench.core.types import Response
from realitybench.models.http.chat_format import (
    PATH,
    chat_messages,
    first_token,
    join_chunks,
    read_chat,
)
from realitybench.models.http.failures import NotFound, Rejected, dig
from realitybench.models.http.language_model import LanguageModel, Question, is_cut_short
from realitybench.models.http.replies import with_served
from realitybench.models.http.services import Service
from realitybench.models.http.usage import with_usage
from realitybench.models.providers import openai_responses

LEAST_CONTEXT = 1024  # tokens; no server is given less

TOP_LOGPROBS = (20, 5)  # the most that OpenAI gives, and that some others do

_NAMES_RESPONSES = re.compile(r"/responses\b|\bresponses (api|endpoint)", re.IGNORECASE)


class Chat(LanguageModel):
    def __init__(self, name: str, options: ModelOptions, max_tokens: int, service: Service) -> None:
        super().__init__(name, options, max_tokens, service)
        # We start with the older name because Ollama ignores the newer, which would leave it
        # uncapped, whereas a server that wants the newer says so.
        self._limit_name = "max_tokens"
        self._takes_only_responses = False
        self._top_logprobs: tuple[int, ...] = TOP_LOGPROBS  # less those that it has refused
        self._stops: set[int] = set()  # the total lengths at which llama.cpp has cut a reply short

    def _ask(self, question: Question) -> Response:
        if self._takes_only_responses:
            return self._by_responses(question)
        name = self._limit_name
        try:
            return self._by_chat(question, name)
        except (NotFound, Rejected) as error:
            if isinstance(error, Rejected) and (error.refused or error.billed):
                raise
            said = str(error)
            # vLLM names both when the number is what it objects to, and then quotes the number.
            wants_newer = "max_completion_tokens" in said and str(question.limit) not in said
            if name == "max_tokens" and wants_newer:
                self._limit_name = "max_completion_tokens"
            elif _NAMES_RESPONSES.search(said):
                self._takes_only_responses = True
            else:
                raise
        return self._ask(question)

    def _by_chat(self, question: Question, limit_name: str) -> Response:
        body: dict[str, Any] = {
            "model": self.name,
            "messages": chat_messages(question.messages, self.options.system),
            limit_name: question.limit,
        }
        if question.schema:
            form = {"name": "answer", "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        reply = self._with_logprobs(body, self._top_logprobs if question.probabilities else ())
        response = with_usage(read_chat(reply, question.limit), dig(reply, "usage"))
        response = replace(response, first_token=first_token(reply))
        if dig(reply, "timings") and is_cut_short(response, question.limit):  # llama.cpp's field
            self._check_crowding(response)
        return with_served(response, dig(reply, "model"))

    def _with_logprobs(self, body: dict[str, Any], tops: tuple[int, ...]) -> Any:
        """Many models give none, and a few refuse them with a 403."""
        asked = {"logprobs": True, "top_logprobs": tops[0]} if tops else {}
        try:
            return self._streamed(PATH, body | asked | {**self.options.params}, join_chunks, True)
        except (Rejected, StopRun) as error:
            if not (tops and re.search("log.?prob", getattr(error, "whole", str(error)), re.I)):
                raise
        self._top_logprobs = tops[1:]
        return self._with_logprobs(body, tops[1:])

    def _by_responses(self, question: Question) -> Response:
        body = openai_responses.request_body(self.name, question, self.options)
        reply = self._streamed(openai_responses.PATH, body, openai_responses.join_events)
        response = with_usage(openai_responses.read_response(reply), dig(reply, "usage"))
        return with_served(response, dig(reply, "model"))

    def _check_crowding(self, response: Response) -> None:
        """llama.cpp's slots share a context. A reply that fills it alone ends at its size."""
        total = (response.input_tokens or 0) + (response.output_tokens or 0)
        if total < LEAST_CONTEXT or total not in self._stops:
            self._stops.add(total)
            raise TryAgain(
                f"the server's context was full after {total} tokens; lower --concurrency, or "
                "start it with a larger --ctx-size",
                rate_limit=True,
            )
