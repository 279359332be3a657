"""Which key goes to which host, and how it is kept out of what comes back."""

import ipaddress
import os
import re
from collections.abc import Collection, Mapping
from functools import cache
from html.entities import html5
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from realitybench.core.errors import InputError
from realitybench.core.store.secrets import SHORTEST

SECRET_FROM = 8  # characters; a shorter key is a stand-in such as "none", and a word in answers
_CREDENTIAL = re.compile("auth|key|token|secret|password|cookie|signature", re.IGNORECASE)
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,39}")  # any other name may be the key itself
_NO_VARIABLE = "--api-key-env takes the name of an environment variable that is set"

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


def key_variable(
    url: str, named: str | None, on_loopback: str | None, allowed: Collection[str] | None
) -> str | None:
    """With `allowed`, the address and the name are a file's, which may be a stranger's."""
    parts, own = urlsplit(url), _own_key(url)
    variable = named or own or (on_loopback if is_loopback(url) else None)
    if variable is None:
        return None
    pairs = {f"{variable}={host}" for host in (parts.hostname, parts.netloc)}
    if allowed is not None and variable != own and pairs.isdisjoint(allowed):
        if not named:
            return None
        if named not in os.environ and not _VARIABLE.fullmatch(named):
            raise InputError(_NO_VARIABLE)
        raise InputError(
            f"the file would send {variable} to {parts.netloc}. "
            f"If you trust that address with it, add --send-key {variable}={parts.netloc}"
        )
    return variable


def find_key(
    url: str, named: str | None, on_loopback: str | None, allowed: Collection[str] | None = None
) -> str | None:
    if (variable := key_variable(url, named, on_loopback, allowed)) is None:
        return None
    if key := os.environ.get(variable, "").strip():
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"the key in {variable} has a space or a character that no key has")
        return key
    if named and not _VARIABLE.fullmatch(named):
        raise InputError(_NO_VARIABLE)
    if named or _own_key(url):
        host = urlsplit(url).netloc
        raise InputError(f"set the environment variable {variable} to your key for {host}")
    return None


def _own_key(url: str) -> str | None:
    parts = urlsplit(url)
    return OWN_KEYS.get(parts.hostname or "") if parts.scheme == "https" else None


class Redactor:
    """Takes the key and the values of --header out of what a server sends back."""

    def __init__(self, key: str | None, headers: Mapping[str, str]) -> None:
        words = {(name, word) for name, value in headers.items() for word in value.split()}
        hidden = {key or "", *headers.values(), *(w for _, w in words if len(w) >= SECRET_FROM)}
        least = {text: SECRET_FROM if text == key else SHORTEST for text in hidden}
        found = sorted((text for text in hidden if len(text) >= least[text]), key=len, reverse=True)
        self._in_errors = [re.compile("".join(map(_spellings, text))) for text in found]
        # An answer may well hold a harmless value, such as a site's name, and must stay as it is.
        credentials = {key, *(word for name, word in words if _CREDENTIAL.search(name))}
        self._in_replies = [s for s in found if s in credentials and len(s) >= SECRET_FROM]

    def in_error(self, message: str) -> str:
        for pattern in self._in_errors:
            message = pattern.sub("[key]", message)
        return message

    def in_reply(self, part: Any) -> Any:
        """Of parsed JSON, in which nothing is escaped, and a stream's pieces are joined."""
        if not self._in_replies:
            return part
        if isinstance(part, dict):
            return {name: self.in_reply(inner) for name, inner in part.items()}
        if isinstance(part, list):
            return [self.in_reply(inner) for inner in part]
        for secret in self._in_replies if isinstance(part, str) else ():
            part = part.replace(secret, "[key]")
        return part


@cache
def _spellings(character: str) -> str:
    """A pattern for it as it is, or escaped for JSON, a URL or HTML, perhaps more than once."""
    code = f"{ord(character):02x}"
    names = [name for name, meant in html5.items() if meant == character and name.endswith(";")]
    entity = "|".join([f"#0*{ord(character)};", f"#x0*{code};", *names])
    escaped = rf"\\{{1,8}}(?:u00|x){code}|%(?:25)*{code}|(?:&|\\{{1,8}}u0026)(?:amp;)*(?:{entity})"
    return rf"(?:(?i:{escaped})|\\{{0,8}}{re.escape(character)})"
