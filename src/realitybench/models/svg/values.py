"""CSS values: variables, arithmetic, lengths and colours.

ValueError means that a browser ignores the value too.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

Token = Any  # one of tinycss2's nodes
Variables = Mapping[str, str]

MOST_CHARACTERS = 2**21  # of a value; variables that each double the last would fill the memory
_PIXELS = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 4 / 3, "pc": 16, "rem": 16}
_DEGREES = {"deg": 1, "rad": 180 / math.pi, "grad": 0.9, "turn": 360}
_ARITHMETIC = ("calc", "min", "max", "clamp", "abs", "sqrt", "pow", "sin", "cos", "tan")
_COLOURS = ("rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color")
_SYSTEM_COLOURS = {"canvas": "white", "canvastext": "black"}
_SPACES = {"xyz": "xyz-d65"}  # where ColorAide has another name


class Lacking(Exception):
    """A browser draws this, and we cannot."""


class Lengths(NamedTuple):
    """What relative lengths are measured by, in pixels."""

    whole: float = 1.0  # what 100% is
    font_size: float = 16.0
    canvas: tuple[int, int] = (512, 512)


def parse(text: str) -> list[Token]:
    return _without_space(tinycss2.parse_component_value_list(text, skip_comments=True))


def written(tokens: Iterable[Token]) -> str:
    return " ".join(token.serialize() for token in tokens)


def arguments(tokens: Sequence[Token]) -> list[list[Token]]:
    """Split at each comma."""
    parts: list[list[Token]] = [[]]
    for token in _without_space(tokens):
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def with_variables(text: str, variables: Variables, within: tuple[str, ...] = ()) -> str:
    if "var(" not in text:
        return text

    def substituted(token: Token) -> str:
        if token.type == "() block":
            return f"({''.join(map(substituted, token.content))})"
        if token.type != "function":
            return str(token.serialize())
        if token.lower_name != "var":
            return f"{token.name}({''.join(map(substituted, token.arguments))})"
        name, *rest = _without_space(token.arguments) or [token]
        if name.type == "ident" and name.value in variables and name.value not in within:
            return f" {with_variables(variables[name.value], variables, (*within, name.value))} "
        if not rest:
            raise ValueError("a variable has no value")
        return with_variables(written(rest[1:]), variables, within)

    result = "".join(map(substituted, tinycss2.parse_component_value_list(text))).strip()
    if len(result) > MOST_CHARACTERS:
        raise ValueError("a value is too long")
    return result


def number(token: Token, lengths: Lengths) -> float:
    """A length in pixels, an angle in degrees, or a plain number."""
    if token.type == "number":
        return float(token.value)
    if token.type == "percentage":
        return float(token.value) / 100 * lengths.whole
    if token.type == "dimension":
        width, height = (side / 100 for side in lengths.canvas)
        view = {"vw": width, "vh": height, "vmin": min(width, height), "vmax": max(width, height)}
        font = {"em": lengths.font_size, "ex": lengths.font_size / 2, "ch": lengths.font_size / 2}
        if (unit := (_PIXELS | _DEGREES | view | font).get(token.lower_unit)) is not None:
            return float(token.value * unit)
    elif token.type == "ident" and token.lower_value == "pi":
        return math.pi
    elif token.type == "() block":
        return _sum(_without_space(token.content), lengths)
    elif token.type == "function" and token.lower_name in _ARITHMETIC:
        return _function(token, lengths)
    elif token.type == "function" and token.lower_name in ("round", "mod", "rem", "hypot", "atan2"):
        raise Lacking(f"{token.lower_name}()")
    raise ValueError("not a number")


def _function(token: Token, lengths: Lengths) -> float:
    name, values = token.lower_name, [_sum(part, lengths) for part in arguments(token.arguments)]
    if name in ("sin", "cos", "tan"):
        in_degrees = any(unit in token.serialize() for unit in _DEGREES)
        return float(getattr(math, name)(math.radians(values[0]) if in_degrees else values[0]))
    if name == "clamp":
        low, value, high = values
        return max(low, min(value, high))
    if name in ("min", "max"):
        return min(values) if name == "min" else max(values)
    if name == "pow":
        base, exponent = values
        return math.pow(base, exponent)
    (value,) = values
    return abs(value) if name == "abs" else math.sqrt(value) if name == "sqrt" else value


def _sum(tokens: Sequence[Token], lengths: Lengths) -> float:
    if len(tokens) % 2 == 0:
        raise ValueError("not a sum")
    terms = [number(tokens[0], lengths)]
    for sign, token in zip(tokens[1::2], tokens[2::2], strict=True):
        value = number(token, lengths)
        if sign == "*" or (sign == "/" and value):
            terms[-1] *= value if sign == "*" else 1 / value
        elif sign in ("+", "-"):
            terms.append(value if sign == "+" else -value)
        else:
            raise ValueError("not a sum")
    return sum(terms)


@lru_cache(maxsize=4096)
def colour(text: str, current: str = "black") -> str:
    """As #rrggbbaa. Like a browser on an sRGB screen, it clips what that cannot show."""
    (token,) = parse(text)
    mixed = _colour(token, current).convert("srgb").clip()
    return str(mixed.to_string(hex=True, alpha=True, fit=False))


def _colour(token: Token, current: str) -> Any:
    from coloraide import Color

    if token.type != "function":
        name = token.serialize().lower()
        return Color(current if name == "currentcolor" else _SYSTEM_COLOURS.get(name, name))
    parts = arguments(token.arguments)
    if token.lower_name == "light-dark":
        (light,), _ = parts
        return _colour(light, current)
    if token.lower_name == "color-mix":
        return _mix(parts, current)
    if token.lower_name not in _COLOURS:
        raise ValueError("not a colour")
    if written(parts[0][:1]).lower() == "from":
        raise Lacking("a relative colour")
    channels = (" ".join(map(_channel, part)) for part in parts)
    return Color(f"{token.lower_name}({', '.join(channels)})")


def _channel(token: Token) -> str:
    if token.type != "function":
        return str(token.serialize())
    return f"{number(token, Lengths(100)):f}{'%' * ('%' in token.serialize())}"


def _mix(parts: list[list[Token]], current: str) -> Any:
    method = written(parts[0]).lower().split() if len(parts) == 3 else ["in", "oklab"]
    _, space, *hue = method
    colours, shares = [], []
    for part in parts[-2:]:
        is_share = [t.type == "percentage" or getattr(t, "name", "") in _ARITHMETIC for t in part]
        colours.append(_colour(part[is_share.index(False)], current))
        shares.append(number(part[is_share.index(True)], Lengths()) if any(is_share) else None)
    first, second = shares
    if first is None:
        first = 0.5 if second is None else 1 - second
    total = first + (1 - first if second is None else second)
    if total <= 0:
        raise ValueError("nothing to mix")
    way = hue[0] if hue else "shorter"
    mixed = colours[0].mix(colours[1], 1 - first / total, space=_SPACES.get(space, space), hue=way)
    return mixed.set("alpha", mixed.alpha(nans=False) * min(total, 1))


def _without_space(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]
