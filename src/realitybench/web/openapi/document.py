"""Read an OpenAPI 3 or Swagger 2 document, in JSON or YAML, with the files that it refers to."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml

from realitybench.core.errors import InputError, first_line
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.text import open_text

log = logging.getLogger(__name__)

MOST_BYTES = 64 * 2**20
MOST_HOPS = 20  # from one $ref to the next, and through allOf
METHODS = ("get", "post", "put", "patch", "delete")

Node = dict[str, Any]


class _Loader(yaml.SafeLoader):
    """OpenAPI is YAML 1.2, in which `on`, `NO` and 2026-03-10 are text."""


def _as_written(loader: _Loader, node: Any) -> str | bool:
    return {"true": True, "false": False}.get(node.value.lower(), str(node.value))


for _tag in ("bool", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_written)


class Operation(NamedTuple):
    method: str
    path: str
    node: Node

    @property
    def names(self) -> list[str]:
        """What a user may choose it by."""
        own = [self.node.get("operationId"), *items(self.node.get("tags"))]
        return [f"{self.method} {self.path}", self.path, *(str(name) for name in own if name)]


class Document:
    def __init__(self, path: Path) -> None:
        self._files: dict[Path, Any] = {}
        self._remote: set[str] = set()
        self.root = table(self._file(path))
        if not self.root.keys() & {"openapi", "swagger"}:
            raise InputError(f"{path} is no OpenAPI document, as it has no 'openapi' or 'swagger'")

    def operations(self) -> Iterator[Operation]:
        for path, item in table(self.root.get("paths")).items():
            for method, node in self.resolve(item).items():
                if method in METHODS and path.startswith("/"):
                    yield Operation(method.upper(), path, self.resolve(node))

    def resolve(self, node: object) -> Node:
        """What a $ref stands for, with the keys beside it."""
        found = table(node)
        for _ in range(MOST_HOPS):
            if not isinstance(ref := found.get("$ref"), _Ref):
                return found
            found = table(self._target(ref)) | {k: v for k, v in found.items() if k != "$ref"}
        raise InputError(f"the $ref {table(node)['$ref'].text!r} leads back to itself")

    def identity(self, node: object) -> int | None:
        """The same for every $ref to one place, however it is written."""
        ref = table(node).get("$ref")
        return id(self._target(ref)) if isinstance(ref, _Ref) else None

    def schema(self, node: object, hops: int = 0) -> Node:
        """As one schema: all of an allOf, and the first of a oneOf or anyOf that is not null."""
        found = self.resolve(node)
        options = map(self.resolve, items(found.get("oneOf") or found.get("anyOf")))
        first = [option for option in options if option.get("type") != "null"][:1]
        whole: Node = {}
        if hops < MOST_HOPS // 4:
            for part in (*items(found.get("allOf")), *first):
                whole = _joined(whole, self.schema(part, hops + 1))
        return _joined(whole, found)

    def _target(self, ref: "_Ref") -> Any:
        file, _, pointer = ref.text.partition("#")
        if "://" in file or file.startswith("//"):
            if file not in self._remote:
                log.warning("%s is not fetched, so what it describes is left empty.", file)
            self._remote.add(file)
            return {}
        found = self._file(ref.file.parent / unquote(file) if file else ref.file)
        for part in unquote(pointer).split("/")[1:]:
            key = part.replace("~1", "/").replace("~0", "~")
            inner = {str(n): one for n, one in enumerate(items(found))} or table(found)
            if key not in inner:
                raise InputError(f"{ref.file.name} has the $ref {ref.text!r}, which leads nowhere")
            found = inner[key]
        return found

    def _file(self, path: Path) -> Any:
        if (key := path.resolve()) not in self._files:
            self._files[key] = _parsed(path)
            _mark_refs(self._files[key], key)
        return self._files[key]


class _Ref(NamedTuple):
    text: str
    file: Path  # that it stands in


def table(node: object) -> Node:
    """Documents in use are seldom valid, so a part of another type counts as empty."""
    return {str(key): value for key, value in node.items()} if isinstance(node, dict) else {}


def items(node: object) -> list[Any]:
    return node if isinstance(node, list) else []


def _joined(first: Node, second: Node) -> Node:
    return (
        first
        | second
        | {
            "properties": table(first.get("properties")) | table(second.get("properties")),
            "required": items(first.get("required")) + items(second.get("required")),
        }
    )


def _parsed(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    try:
        with open_text(path, "JSON or YAML", MOST_BYTES) as file:
            text = file.read()
        is_json = path.suffix.lower() not in (".yaml", ".yml") and re.match(r"\s*[{\[]", text)
        return parse_json(text) if is_json else yaml.load(text, _Loader)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        raise InputError(f"{path}{line} is not YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON or YAML: {first_line(error)}") from None


def _mark_refs(root: object, file: Path) -> None:
    left, seen = [root], set()
    while left:
        if isinstance(node := left.pop(), dict | list) and id(node) not in seen:  # YAML has aliases
            seen.add(id(node))
            if isinstance(node, dict) and isinstance(node.get("$ref"), str):
                node["$ref"] = _Ref(node["$ref"], file)
            left += node.values() if isinstance(node, dict) else node
