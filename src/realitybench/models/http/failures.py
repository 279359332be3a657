"""What a service's error means for the run: stop, try again, a refusal, or one failed item."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.types import Outcome, Response

# Gemini's passing rate limit also speaks of a quota, so that word alone decides nothing.
_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance|exhausted balance|PerDay", re.IGNORECASE
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key", re.IGNORECASE)
# An error that merely mentions moderation may be about a parameter, or the whole account.
_REFUSAL = re.compile(
    r"content_policy_violation|invalid_prompt|moderation_blocked|content_filter|flagged_input"
    r"|(input|prompt) was flagged|safety system",
    re.IGNORECASE,
)


class Rejected(Exception):
    """The service will not take this request, and the same again would not help."""

    def __init__(self, status: int, message: str, refused: bool = False) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.status, self.message, self.refused = status, message, refused

    def as_response(self) -> Response:
        if self.refused:
            return Response(Outcome.REFUSED, detail=str(self), cost=0.0)
        return Response(Outcome.FAILED, detail=str(self))


class NotFound(StopRun):
    """The model or the route does not exist."""


def dig(data: Any, *path: str | int) -> Any:
    """The value at a path in a reply, or None wherever the reply has another form."""
    for step in path:
        try:
            data = None if isinstance(data, str) else data[step]
        except (LookupError, TypeError):
            return None
    return data


def error_in(body: Any) -> Any:
    """OpenRouter may put an error in a 200 or in a choice, and Gemini puts it in a list."""
    return dig(body, "error") or dig(body, 0, "error") or dig(body, "choices", 0, "error")


def is_refusal(error: object) -> bool:
    return bool(_REFUSAL.search(json.dumps(error)))


def failure(
    status: int, headers: Mapping[str, str], body: Any, scrub: Callable[[str], str] = str
) -> Exception:
    error = error_in(body) or dig(body, "detail") or body
    whole = json.dumps(error)
    said = dig(error, "message") or dig(error, 0, "msg") or error
    message = " ".join(scrub(said if isinstance(said, str) else whole).split())[:500]
    if status < 300:  # the error's own code says what it is
        code = str(dig(error, "code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 400 if is_refusal(error) else 502
    cause = f"HTTP {status}: {message}"

    if status == 402 or _NO_CREDIT.search(whole):
        return StopRun(f"the quota or credit is spent ({cause})")
    if status in (400, 403, 422) and is_refusal(error):
        return Rejected(status, message, refused=True)
    if status in (401, 403) or _BAD_KEY.search(whole):
        return StopRun(f"the server did not accept the API key ({cause})")
    if status in (404, 405, 501):
        return NotFound(f"the server has no such model or route ({cause})")
    if status < 400:
        return StopRun(f"the server redirects (HTTP {status}); give its address as --base-url")
    if status in (408, 409, 429) or status >= 500:
        return TryAgain(cause, _asked_wait(headers, whole), rate_limit=status == 429)
    return Rejected(status, message)


def _asked_wait(headers: Mapping[str, str], error: str) -> float | None:
    in_body = re.search(r'"retryDelay": "([\d.]+)s"', error)
    after = headers.get("retry-after", "")
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
        lambda: float(in_body[1] if in_body else ""),
    )
    for read in readings:
        try:
            if math.isfinite(seconds := read()):
                return max(0.0, seconds)
        except (ValueError, OverflowError):
            continue
    return None
