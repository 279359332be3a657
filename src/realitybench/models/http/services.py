"""Where each service is, and how it takes its key."""

from collections.abc import Mapping
from typing import NamedTuple


class Service(NamedTuple):
    url: str  # unless --base-url gives another
    key_variable: str | None  # for a server on this machine; a remote host has its own
    key_headers: Mapping[str, str] = {"authorization": "Bearer"}  # with the word before the key
    headers: Mapping[str, str] = {}


OPENAI = Service("https://api.openai.com/v1", "OPENAI_API_KEY")
OPENROUTER = Service("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY")
OLLAMA = Service("http://localhost:11434/v1", None)
GEMINI_NATIVE = Service(
    "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY", {"x-goog-api-key": ""}
)
GEMINI = Service(f"{GEMINI_NATIVE.url}/openai", "GEMINI_API_KEY")
ANTHROPIC = Service(
    "https://api.anthropic.com/v1",
    "ANTHROPIC_API_KEY",
    {"authorization": "Bearer", "x-api-key": ""},  # older gateways read only the second
    {"anthropic-version": "2026-10-21"},
)
FAL = Service("https://queue.fal.run", "FAL_KEY", {"authorization": "Key"})
