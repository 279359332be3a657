"""Ollama's compatible route. It drops the start of a long conversation without a word."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.types import Outcome, Response
from realitybench.models.http.failures import Rejected, dig, entries
from realitybench.models.http.language_model import Question
from realitybench.models.providers.openai_chat import Chat

CHARACTERS_PER_TOKEN = 4  # in English; code and most other languages take more tokens


class Ollama(Chat):
    concurrency = 1  # it queues the rest, and their wait would count towards --timeout

    def _ask(self, question: Question) -> Response:
        response = super()._ask(question)
        # The server counts only what it kept.
        sent = sum(len(said.text) for said in question.messages) // CHARACTERS_PER_TOKEN
        needed = max(sent, response.input_tokens or 0) + (response.output_tokens or 0)
        if (context := self._context()) is None or needed < context:
            return response
        detail = (
            f"it took about {needed:,} tokens, and Ollama keeps only the last {context:,}; "
            "start Ollama with a larger OLLAMA_CONTEXT_LENGTH"
        )
        return replace(response, outcome=Outcome.FAILED, detail=detail)

    def _context(self) -> int | None:
        """Of the model as it is loaded now. A gateway may not pass this question on."""
        with suppress(Rejected, StopRun, TryAgain):
            for loaded in entries(
                self.endpoint.call(urljoin(self.endpoint.url, "api/ps")), "models"
            ):
                names = (self.name.lower(), f"{self.name.lower()}:latest")
                context = dig(loaded, "context_length")
                if str(dig(loaded, "name")).lower() in names and isinstance(context, int):
                    return context or None
        return None
