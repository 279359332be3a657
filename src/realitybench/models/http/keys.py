"""Which key goes to which host."""

import ipaddress
import os
import re
from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from realitybench.core.errors import InputError

# Unless --api-key-env names it, a key goes only to its own service or to this machine.
OWN_KEYS = {
    "api.openai.com": "OPENAI_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "queue.fal.run": "FAL_KEY",
    "fal.run": "FAL_KEY",
}


def checked_url(url: str) -> str:
    """A base URL is stored with the run, so it may hold no secret."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--base-url must be like https://host/v1 or http://localhost:8000/v1")
    secret = (re.search("key|token|secret|sig|code", n.lower()) for n, _ in parse_qsl(parts.query))
    if "@" in parts.netloc or any(secret):
        raise InputError("--base-url is stored with the run; give a key through --api-key-env")
    return parts._replace(path=parts.path.rstrip("/"), fragment="").geturl()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def find_key(
    url: str, named: str | None, on_loopback: str, allowed: Collection[str] | None = None
) -> str | None:
    """With `allowed`, the address and the name are a file's, which may be a stranger's."""
    parts = urlsplit(url)
    own = OWN_KEYS.get(parts.hostname or "") if parts.scheme == "https" else None
    variable = named or own or (on_loopback if is_loopback(url) else None)
    if variable is None:
        return None
    pairs = {f"{variable}={host}" for host in (parts.hostname, parts.netloc)}
    if allowed is not None and variable != own and pairs.isdisjoint(allowed):
        if not named:
            return None
        raise InputError(
            f"the routing file would send {variable} to {parts.netloc}. "
            f"If you trust that address with it, add --send-key {variable}={parts.netloc}"
        )
    if key := os.environ.get(variable, "").strip():
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"the key in {variable} has a space or a character that no key has")
        return key
    if named and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,39}", named):  # it may be the key itself
        raise InputError("--api-key-env takes the name of an environment variable that is set")
    if named or own:
        raise InputError(f"set the environment variable {variable} to your key for {parts.netloc}")
    return None
