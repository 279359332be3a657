"""Which endpoint a request is for. A request's label is its method, address and any operation."""

import re
from typing import Any
from urllib.parse import urlsplit

_USUAL_PORTS = {"http": 80, "https": 443}
# stage.js names an operation in the same way.
_NAMED = re.compile(r"\b(?:query|mutation|subscription)\s+(\w+)\s*[({@]", re.ASCII)
_FIRST_FIELD = re.compile(r"\{\s*(?:\w+\s*:\s*)?(\w+)", re.ASCII)


def origin_of(url: str) -> str:
    """As a browser writes it, or "" for anything but an http or https address."""
    try:
        parts = urlsplit(re.sub("^ws", "http", url))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return ""
    if parts.scheme not in _USUAL_PORTS or not host:
        return ""
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + f":{port}" * (
        port not in (None, _USUAL_PORTS[parts.scheme])
    )


def route_pattern(route: str, prefix: str = "", operation: str | None = None) -> str:
    """For a label, in Python and in JavaScript. Each :name of the route is a group."""
    methods, path = route.split(" ")
    parts = ["([^/? ]+)" if part[:1] == ":" else re.escape(part) for part in path.split("/")]
    end = rf"(?:\?\S*)? {operation}$" if operation else r"(?:[? ]|$)"
    return f"^(?:{methods}) {re.escape(prefix)}{'/'.join(parts)}/?{end}"


def route_names(route: str) -> list[str]:
    return [part[1:] for part in route.split("/") if part[:1] == ":"]


def operation_of(fields: dict[str, Any]) -> str | None:
    """A GraphQL request's operation: its name or, if it has none, its first field."""
    name, query = fields.get("operationName"), fields.get("query")
    if isinstance(name, str) and re.fullmatch(r"\w+", name, re.ASCII):
        return name
    found = isinstance(query, str) and (_NAMED.search(query) or _FIRST_FIELD.search(query))
    return found[1] if found else None


def is_graphql_read(fields: dict[str, Any]) -> bool:
    """Only if the text shows it. A persisted operation, which has none, may be anything."""
    query = fields.get("query")
    is_graphql = isinstance(query, str) and re.match(r"\s*(query\b|fragment\b|\{|#)", query)
    return bool(is_graphql) and "mutation" not in str(query)
