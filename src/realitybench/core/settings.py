"""What a user may say about a model and its calls.

Each setting is declared here alone, with its type, its help and perhaps a placeholder. Its flag,
its keyword in Python, its `--judge-` flag and its key in a routing file all come from that.
"""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from realitybench.core.errors import InputError

CONCURRENCY, TIMEOUT = 16, 1800

OF_A_SERVICE = ("base_url", "api_key_env", "headers")  # options that need an address
OF_A_WRITER = ("max_tokens", "system", "structured")  # and those that need a language model


@dataclass(frozen=True)
class CallLimits:
    concurrency: Annotated[int | None, "Requests in flight: 16, or 1 for a local model."] = None
    retries: Annotated[int, "Further tries after a failure."] = 5
    timeout: Annotated[float, "Seconds to wait for the whole of one reply."] = TIMEOUT
    max_cost: Annotated[float | None, "Stop before the run costs more US dollars."] = None

    def __post_init__(self) -> None:
        is_low = self.concurrency is not None and self.concurrency < 1
        if is_low or self.retries < 0 or not (self.max_cost or 0) >= 0:
            raise InputError("concurrency must be at least 1, and retries and max_cost at least 0")


@dataclass(frozen=True)
class Prices:
    """They count only where the provider states no cost, and then in place of its list's."""

    input: Annotated[float | None, "Dollars per million input tokens."] = None
    output: Annotated[float | None, "Dollars per million output tokens."] = None
    call: Annotated[float | None, "Dollars per call."] = None

    def __post_init__(self) -> None:
        if (self.input is None) != (self.output is None):
            raise InputError("the input and output prices go together; one may be 0")
        if not all(0 <= (price or 0) < math.inf for price in vars(self).values()):
            raise InputError("a price must be a number from 0")

    def updated(self, given: "Prices") -> "Prices":
        return replace(self, **{n: price for n, price in vars(given).items() if price is not None})


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    base_url: Annotated[str | None, "The endpoint's address.", "URL"] = None
    api_key_env: Annotated[str | None, "The environment variable with the key.", "NAME"] = None
    via: Annotated[str | None, "How to get pictures: images, chat, gemini or svg."] = None
    size: Annotated[str | None, "The pictures' size.", "WxH"] = None
    params: Annotated[
        Mapping[str, Any], "A field for each request, as JSON or text.", "KEY=VALUE"
    ] = field(default_factory=dict)
    max_tokens: Annotated[int | None, "The longest reply, if not the suite's usual one."] = None
    system: Annotated[str | None, "A system prompt for each request.", "TEXT"] = None
    structured: Annotated[bool, "Hold each reply to its item's JSON schema."] = False
    headers: Annotated[
        Mapping[str, str], "A header for each request. It is never stored.", "'NAME: VALUE'"
    ] = field(default_factory=dict, repr=False)
    # These have no flag of their own.
    timeout: float | None = None  # by default the command's
    auth_scheme: str | None = None  # the word before the key, if the host's usual one is wrong
    # For a model that a file names: each VARIABLE=HOST to which the user has allowed a key to go.
    send_key: list[str] | None = None

    def __post_init__(self) -> None:
        if any(n is not None and not 0 < n < 1e9 for n in (self.max_tokens, self.timeout)):
            raise InputError("--max-tokens and --timeout must be positive and finite")
        if self.auth_scheme is not None and not re.fullmatch("[A-Za-z]{1,20}", self.auth_scheme):
            raise InputError("auth_scheme is one word, such as Bearer")
        try:
            written = json.dumps(self.params)
        except TypeError as error:
            raise InputError(f"params must be JSON: {error}") from None
        if re.search(
            r'[\W_](api.?key|authorization|(access|auth).?token|secret)":|"token":', written.lower()
        ):
            raise InputError("--param is stored with the run; give a key through --api-key-env")
        if self.params.get("stream"):
            raise InputError("--param stream is not needed: a route that can stream does so")
        if self.structured and "response_format" in self.params:
            raise InputError("give --structured or --param response_format, and not both")
        if not isinstance(self.headers, Mapping) or not all(map(_is_header, self.headers.items())):
            raise InputError("--header takes 'NAME: VALUE' in ASCII, and no header of the body")

    @property
    def seconds(self) -> float:
        return self.timeout or TIMEOUT

    @property
    def dimensions(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        sides = re.fullmatch(r"([1-9]\d{0,3})[x×]([1-9]\d{0,3})", self.size.lower())
        if not sides:
            raise InputError(f"--size must be like 1024x1024, not {self.size!r}")
        return int(sides[1]), int(sides[2])

    def refuse(self, model: str, *names: str) -> None:
        """An option that would do nothing is an error, or results would be read as if it had."""
        for name in names:
            if getattr(self, name):
                raise InputError(f"{flag_of(name)} does not apply to {model}")

    def identity(self, model: str, **more: object) -> dict[str, Any]:
        settings = {"model": model, "size": self.dimensions, "params": dict(self.params), **more}
        settings |= {"system": self.system, "structured": self.structured}
        return {name: value for name, value in settings.items() if value}


def flag_of(name: str) -> str:
    """A flag that can be repeated gives one entry at a time."""
    return "--" + {"params": "param", "headers": "header"}.get(name, name).replace("_", "-")


def _is_header(header: tuple[object, object]) -> bool:
    name, value = header
    form = r"(?!content-length:|transfer-encoding:)[\w.-]+:[!-~]([ -~]*[!-~])?"
    is_text = isinstance(value, str) and ":" not in str(name)
    return is_text and bool(re.fullmatch(form, f"{name}:{value}", re.ASCII | re.IGNORECASE))
