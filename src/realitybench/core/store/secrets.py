"""Keep credentials out of what is stored or passed on.

Any `--param`, any part of a base URL, and a `--command` may hold one. So only what is known to be
harmless is kept. A run stores a digest in place of the rest, which still tells it from another run.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import whole_file

WITHHELD = "[withheld]"
SHORTEST = 4  # characters; a shorter value is not looked for in messages

_HARMLESS_PARAMS = re.compile(
    r"temperature|seed|top_[kp]|min_p|\w+_penalty|(\w+_)?effort|verbosity|summary|service_tier"
    r"|(max|budget)_tokens|thinking_?(budget|level)|type|quality|style|background|moderation"
    r"|(output|response)_format|(image_?)?size|aspect_?ratio|width|height|guidance_scale"
    r"|num_inference_steps|modalities|order|sort|api-version",
    re.IGNORECASE,
)
_HARMLESS_PATHS = re.compile(
    r"v\d{1,2}((alpha|beta)\d?)?|api|openai|openrouter|router|inference|deployments|compat"
    r"|compatible-mode|engines|models|chat"
)
_HARMLESS_HOSTS = re.compile(r"([a-z]{1,20}\d?-?){1,4}\d{0,3}|\d{1,5}]?|\[", re.IGNORECASE)
_SEALED = re.compile(r"\[withheld(-[0-9a-f]{12})?\]")

_Hide = Callable[[Any, bool], Any]  # from a value, and whether it is known to be harmless


def sealed(identity: Mapping[str, Any]) -> dict[str, Any]:
    """As a run folder stores it."""
    return _rewritten(identity, lambda value, harmless: value if harmless else _seal(value))


def comparable(identity: Mapping[str, Any]) -> dict[str, Any]:
    """Equal for an identity and its stored form, whatever was known to be harmless back then."""
    return _rewritten(identity, lambda value, harmless: _seal(value))


def shown(identity: Mapping[str, Any]) -> dict[str, Any]:
    """As a page shows it. Without digests, from which a weak password could be found."""
    return _rewritten(identity, lambda value, harmless: value if harmless else WITHHELD)


def scrubbed(text: str, identity: Mapping[str, Any]) -> str:
    """A message without the withheld values, which a server's error may repeat."""
    withheld: set[str] = set()

    def note(value: Any, harmless: bool) -> Any:
        if not harmless and len(plain := str(value)) >= SHORTEST:
            withheld.update((plain, quote(plain, safe=""), unquote(plain)))
            withheld.update(re.findall(r"[\w.+/-]{12,}", plain))  # as in "Bearer TOKEN"
        return value

    _rewritten(identity, note)
    for value in sorted(withheld, key=len, reverse=True):
        text = text.replace(value, WITHHELD)
    return text


def exposed(*files: Path) -> list[dict[str, Any]]:
    """The identities with a credential in these JSON files, which an earlier version wrote."""
    found: list[dict[str, Any]] = []
    for file in files:
        with suppress(FileNotFoundError, ValueError, RecursionError):
            json.loads(file.read_bytes(), object_hook=lambda part: found.append(part) or part)  # type: ignore[func-returns-value]
    return [identity for identity in found if sealed(identity) != identity]


def scrub_details(file: Path, identities: Sequence[Mapping[str, Any]]) -> None:
    """Rewrite a file of JSON without the credentials that its `detail` fields repeat."""

    def clean(field: re.Match[str]) -> str:
        return field[1] + json.dumps(reduce(scrubbed, identities, json.loads(field[2])))

    with file.open(encoding="utf-8", errors="replace") as lines, whole_file(file) as copy:
        for line in lines:
            copy.write(re.sub(r'(?<!\\)("detail": ?)("(?:[^"\\]|\\.)*+")', clean, line).encode())


def _seal(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # 1.0 and 1 are one setting
        value = int(value)
    return value if _SEALED.fullmatch(str(value)) else f"[withheld-{data_sha256(value)[:12]}]"


def _rewritten(identity: Mapping[str, Any], hide: _Hide) -> dict[str, Any]:
    changed = dict(identity)
    if "params" in changed:
        changed["params"] = _param("", changed["params"], hide)
    if "base_url" in changed:
        changed["base_url"] = _url(str(changed["base_url"]), hide)
    if "command" in changed:
        changed["command"] = hide(changed["command"], False)
    return changed


def _param(name: str, value: Any, hide: _Hide) -> Any:
    if isinstance(value, Mapping):
        return {key: _param(str(key), inner, hide) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_param(name, inner, hide) for inner in value]
    is_small = value is None or (isinstance(value, int | float) and abs(value) < 1000)
    is_known = _HARMLESS_PARAMS.fullmatch(name) and re.fullmatch(r"[\w.:+-]{1,20}", str(value))
    return hide(value, is_small or bool(is_known))


def _url(url: str, hide: _Hide) -> str:
    def parts(text: str, separators: str, harmless: re.Pattern[str]) -> str:
        return re.sub(
            f"[^{separators}]+", lambda p: hide(p[0], bool(harmless.fullmatch(p[0]))), text
        )

    def field(found: re.Match[str]) -> str:
        return f"{found[1] or ''}{_param((found[1] or '')[:-1], found[2], hide)}"

    address, mark, query = url.partition("?")
    scheme, slashes, rest = address.partition("//")
    host, slash, path = rest.partition("/")
    host, path = parts(host, ".:", _HARMLESS_HOSTS), parts(path, "/", _HARMLESS_PATHS)
    query = re.sub(r"([a-zA-Z_-]{1,20}=)?([^&]+)", field, query)
    return "".join((scheme, slashes, host, slash, path, mark, query))
