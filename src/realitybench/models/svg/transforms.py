"""CSS transforms, in the syntax of SVG's attribute."""

import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from realitybench.models.svg.values import Lacking, Lengths, Token, number, parse

Box = tuple[float, float, float, float]  # left, top, width and height

PROPERTIES = ("translate", "rotate", "scale", "transform")  # in the order in which they apply
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def transform(css: Mapping[str, str], attribute: str, box: Box, lengths: Lengths) -> str:
    """`attribute` is the element's own, which the CSS property of its name replaces."""
    across, down = (lengths._replace(whole=side) for side in box[2:])
    steps = []
    for name in PROPERTIES:
        value = css.get(name, "none")
        try:
            if value != "none":
                functions = parse(value if name == "transform" else f"{name}({value})")
                steps += [_step(function, across, down) for function in functions]
        except ValueError:
            value = ""
        if name == "transform" and not (value and name in css):
            steps.append(attribute)
    if not any(steps):
        return ""
    x, y = _origin(css.get("transform-origin", "0 0"), across, down)
    x, y = x + box[0], y + box[1]
    return f"translate({x} {y}) {' '.join(steps)} translate({-x} {-y})"


def bounding_box(element: Element) -> Box:
    """Of its shapes, without their strokes."""
    from svgelements import SVG

    if unknown := {part.tag for part in element.iter()} & {"text", "use", "svg"}:
        raise Lacking(f"the box of a <{unknown.pop()}>")
    attributes = {name: value for name, value in element.items() if name != "transform"}
    holder = Element("svg")
    ElementTree.SubElement(holder, element.tag, attributes).extend(element)
    try:
        document = SVG.parse(io.BytesIO(ElementTree.tostring(holder)))
        left, top, right, bottom = document.bbox() or (0, 0, 0, 0)
        return float(left), float(top), float(right - left), float(bottom - top)
    except Exception:  # svgelements passes on whatever a malformed shape makes it raise
        raise Lacking("the box of this shape") from None


def scale_of(attribute: str) -> float:
    """How many times longer it makes a line, or NaN if that depends on the line's direction."""
    if not re.search("scale|matrix|skew", attribute):
        return 1.0
    from svgelements import Matrix

    try:
        matrix = Matrix(attribute)
    except (ValueError, IndexError, TypeError):
        return 1.0
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return across if math.isclose(across, down, rel_tol=0.05) else math.nan


def _step(function: Token, across: Lengths, down: Lengths) -> str:
    if function.type != "function":
        raise ValueError("not a transform")
    name = function.lower_name
    given = [t for t in function.arguments if t.type not in ("whitespace", "literal", "comment")]
    if name in ("perspective", "matrix3d", "rotate3d") or any(t.type == "ident" for t in given):
        raise Lacking("a transform in three dimensions")
    if name.startswith("translate"):
        x, y = _pair(name, _numbers(given, down if name == "translatey" else across, down), 0)
        return f"translate({x} {y})"
    values = list(_numbers(given, Lengths(), Lengths()))
    if name.startswith("scale"):
        x, y = _pair(name, iter(values * 2 if name == "scale" else values), 1)
        return f"scale({x} {y})"
    if name == "matrix" and len(values) == 6:
        return f"matrix({' '.join(map(str, values))})"
    if any(token.type == "number" and token.value for token in given):
        raise ValueError("an angle needs its unit")
    if name.startswith("skew"):
        x, y = (math.tan(math.radians(angle)) for angle in _pair(name, iter(values), 0))
        return f"matrix(1 {y} {x} 1 0 0)"
    (angle,) = values
    if name in ("rotatex", "rotatey"):  # without perspective, the shape only looks shorter
        shorter = math.cos(math.radians(angle))
        return f"scale(1 {shorter})" if name == "rotatex" else f"scale({shorter} 1)"
    if name not in ("rotate", "rotatez"):
        raise ValueError("not a transform")
    return f"rotate({angle})"


def _numbers(tokens: Sequence[Token], first: Lengths, others: Lengths) -> Iterator[float]:
    return (number(token, others if index else first) for index, token in enumerate(tokens))


def _pair(name: str, values: Iterator[float], neutral: float) -> tuple[float, float]:
    first, second = next(values, neutral), next(values, neutral)
    by_axis = {"x": (first, neutral), "y": (neutral, first), "z": (neutral, neutral)}
    return by_axis.get(name[-1], (first, second))


def _origin(text: str, across: Lengths, down: Lengths) -> tuple[float, float]:
    words = [*(token.serialize().lower() for token in parse(text)), "center", "center"][:2]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    try:
        x, y = _numbers([parse(_SIDES.get(word, word))[0] for word in words], across, down)
    except ValueError:
        return 0, 0
    return x, y
