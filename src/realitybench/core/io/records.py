"""Check what a file or a user gives against the type that it must have."""

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from realitybench.core.errors import InputError, suggest

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


def load(kind: type[T], data: object, where: object = "") -> T:
    """`kind` is a Pydantic model, a dataclass or a TypedDict. `where` begins the error's message.

    The message never repeats a value, which may be a key put in the wrong place.
    """
    from pydantic import ValidationError

    try:
        loaded: T = _adapter(kind).validate_python(data)  # type: ignore[arg-type]
        return loaded
    except ValidationError as error:
        # A misspelt field is also a missing one, and its spelling is the cause.
        first = min(error.errors(), key=lambda one: one["type"] not in _UNKNOWN)
    place, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    if first["type"] in _UNKNOWN:
        schema = _adapter(kind).json_schema()  # type: ignore[arg-type]
        parts = schema.get("$defs", {}).values() if len(first["loc"]) > 1 else [schema]
        known = dict.fromkeys(name for part in parts for name in part.get("properties", ()))
        cause = f"there is no such setting; {suggest(first['loc'][-1], known)}"
    raise InputError(": ".join(filter(None, [str(where), place, cause])))


def check_format(what: object, found: float, known: int) -> None:
    """Every stored format states its version, so that an older RealityBench never misreads it."""
    if found > known:
        raise InputError(f"{what} has format {found}; upgrade RealityBench to read it")


_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")


@cache
def _adapter(kind: type[Any]) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # here, so that `--help` does not load it

    return TypeAdapter(kind)
