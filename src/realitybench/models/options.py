"""What a user may say about a model."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from realitybench.core.errors import InputError


@dataclass(frozen=True)
class ModelOptions:
    base_url: str | None = None
    api_key_env: str | None = None
    via: str | None = None  # how an image suite gets its pictures
    size: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    max_tokens: int | None = None
    timeout: float = 600
    auth_scheme: str | None = None  # the word before the key, if the host's usual one is wrong
    send_key: Collection[str] | None = None  # as on `Judge`

    def __post_init__(self) -> None:
        if (self.max_tokens is not None and self.max_tokens < 1) or not 0 < self.timeout < 1e6:
            raise InputError("--max-tokens and --timeout must be positive and finite")
        try:
            written = json.dumps(self.params)
        except TypeError as error:
            raise InputError(f"params must be JSON: {error}") from None
        if re.search(
            r'[\W_](api.?key|authorization|(access|auth).?token|secret)":|"token":', written.lower()
        ):
            raise InputError("--param is stored with the run; give a key through --api-key-env")
        if self.params.get("stream"):
            raise InputError("--param stream is not supported: replies are read whole")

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
                flag = "--param" if name == "params" else f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} does not apply to {model}")

    def identity(self, model: str, **more: object) -> dict[str, Any]:
        settings = {"model": model, "size": self.dimensions, "params": dict(self.params), **more}
        return {name: value for name, value in settings.items() if value}
