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
    r"insufficient_quota|billing_hard_limit|credit balance|exhausted balance|PerDay|per-day"
    r"|API usage limits|budget_exceeded|budget has been exceeded",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(
    r"billing_not_active|account_deactivated|access_terminated|location is not supported"
    r"|organization (has been disabled|must be verified to (use|generate))",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|invalid model name|not a valid model", re.IGNORECASE)
# An error that merely mentions moderation may be about a parameter, or the whole account.
_REFUSAL = re.compile(
    r"policy_violation|invalid_prompt|moderation_blocked|content_filter|flagged_input"
    r"|(cyber|bio)_policy|(input|prompt) was flagged|safety system",
    re.IGNORECASE,
)
_FILTER_IS_DOWN = re.compile("contents are not filtered", re.IGNORECASE)
# Limits that calls in flight fill: OpenRouter's credit, and the context of llama.cpp's slots.
_CROWDED = re.compile(
    r"in_flight_budget_exhausted|context size has been exceeded|find (a|free) .{0,20}KV cache",
    re.IGNORECASE,
)
_GATEWAY_TIMEOUTS = (504, 524)  # the model behind it goes on working
_STATUS_BY_NAME = {  # for an error that comes inside a 200
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "authentication_error": 401,
    "invalid_request_error": 400,
    "timeout_error": 504,
}


class Rejected(Exception):
    """The service will not take this request, and the same again would not help."""

    def __init__(
        self, status: int, message: str, refused: bool = False, billed: bool = False
    ) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.status, self.message, self.refused, self.billed = status, message, refused, billed
        self.whole = message  # with the error's code and the field that it names

    def is_about(self, pattern: str) -> bool:
        """Whether it objects to a part of the request, which can be changed and sent again."""
        is_free = not (self.refused or self.billed)
        return is_free and bool(re.search(pattern, self.whole, re.IGNORECASE))

    def as_response(self) -> Response:
        if self.refused:
            return Response(Outcome.REFUSED, detail=str(self), cost=None if self.billed else 0.0)
        return Response(Outcome.FAILED, detail=str(self), billed=self.billed)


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


def entries(data: Any, *path: str | int) -> list[Any]:
    """The list at a path in a reply, or an empty one."""
    return found if isinstance(found := dig(data, *path), list) else []


def error_in(body: Any) -> Any:
    """It may be in a 200, a choice (OpenRouter), a list (Gemini) or an event (Responses)."""
    if isinstance(body, list):
        return dig(body, 0, "error")
    if not isinstance(body, dict):
        return None
    inner = body.get("error") or dig(body, "choices", 0, "error") or dig(body, "response", "error")
    return inner or (body if "error" in (body.get("type"), body.get("object")) else None)


def is_refusal(error: object) -> bool:
    return bool(_REFUSAL.search(json.dumps(error))) and not is_filter_down(error)


def is_filter_down(part: object) -> bool:
    return bool(_FILTER_IS_DOWN.search(json.dumps(part)))


def failure(
    status: int, headers: Mapping[str, str], body: Any, scrub: Callable[[str], str] = str
) -> Exception:
    error = error_in(body) or dig(body, "detail") or body
    whole = json.dumps(error)
    said = dig(error, "message") or dig(error, 0, "msg") or error
    if isinstance(raw := dig(error, "metadata", "raw"), str):  # OpenRouter's provider said this
        said = f"{said}: {raw}"
    message = " ".join(scrub(said if isinstance(said, str) else whole).split())[:500]
    billed = status < 300 and bool(dig(body, "choices") or dig(body, "usage"))
    status = _own_status(error) if status < 300 else status
    cause = f"HTTP {status}: {message}"

    if _CROWDED.search(whole):
        return TryAgain(cause, _asked_wait(headers, whole), rate_limit=True)
    if status == 402 or _NO_CREDIT.search(whole):
        return StopRun(f"the quota or credit is spent ({cause})")
    if _ACCOUNT.search(whole):
        return StopRun(f"the account may not make this call ({cause})")
    if is_filter_down(error):
        return TryAgain(cause)
    if status in (400, 403, 422) and is_refusal(error):
        return Rejected(status, message, refused=True, billed=billed)
    if status in (401, 403) or _BAD_KEY.search(whole):
        return StopRun(f"the server did not accept the API key ({cause})")
    if status in (404, 405, 501) or (status == 400 and _NO_MODEL.search(whole)):
        return NotFound(f"the server has no such model or route ({cause})")
    if status < 400:
        return StopRun(f"the server redirects (HTTP {status}); give its address as --base-url")
    if status == 429 and message.startswith("Request too large"):
        return StopRun(f"one request is past the rate limit; lower --max-tokens ({cause})")
    if status in (408, 409, 429) or status >= 500:
        # Only here: Anthropic also sends this header with a 400 that concerns one item.
        if headers.get("x-should-retry") == "false":
            return StopRun(f"the server says that trying again is no use ({cause})")
        billed = billed or status in _GATEWAY_TIMEOUTS
        return TryAgain(cause, _asked_wait(headers, whole), status == 429, billed)
    rejection = Rejected(status, message, billed=billed)
    rejection.whole = whole
    return rejection


def _own_status(error: Any) -> int:
    code, kind = (str(dig(error, name)) for name in ("code", "type"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    return 400 if is_refusal(error) else _STATUS_BY_NAME.get(code, _STATUS_BY_NAME.get(kind, 502))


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
