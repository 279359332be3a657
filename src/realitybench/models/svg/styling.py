"""Write each element's style out as the plain attributes that resvg knows."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from xml.etree.ElementTree import Element

from realitybench.models.svg import animation, transforms
from realitybench.models.svg.cascade import Declarations, StyleSheets
from realitybench.models.svg.gradients import MODERN_COLOUR, blend_in_oklab
from realitybench.models.svg.values import (
    Lacking,
    Lengths,
    Token,
    Variables,
    colour,
    number,
    parse,
    with_variables,
    written,
)

_PAINTS = {"fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"}
_ACROSS, _DOWN = {"x", "cx", "rx", "width"}, {"y", "cy", "ry", "height"}
_GEOMETRY = _ACROSS | _DOWN | {"r", "d"}
_SHAPES = {"rect", "circle", "ellipse", "path", "foreignObject"}  # whose geometry CSS can set
_LENGTHS = (_GEOMETRY - {"d"}) | {"stroke-width", "stroke-dashoffset", "stroke-dasharray"}
_PRESENTATION = re.compile(
    r"(fill|stroke|stop|flood|font|marker|text|clip|mask|color)(-[\w-]+)?|\w+-(rendering|spacing)"
    r"|opacity|display|visibility|overflow|filter|paint-order|lighting-color|writing-mode"
    r"|direction|\w+-baseline|baseline-shift"
)
_ONLY_IN_STYLE = ("font", "marker", "font-kerning", "mix-blend-mode", "isolation")
_OURS = {*transforms.PROPERTIES, "transform-origin", "transform-box", "vector-effect"}
_INITIAL = {"fill": "black", "stroke": "none", "color": "black"}
_PLAIN = re.compile(r"#(?:[\da-f]{3}){1,2}|none|inherit|context-\w+|url\([^'\"]*\)", re.IGNORECASE)
_NEEDS_WORK = re.compile(r"[a-z]\(|\d(?:rem|v[whm])", re.IGNORECASE)


@dataclass(frozen=True)
class Inherited:
    view: tuple[float, float]  # the size of the nearest viewBox
    scale: float  # pixels for one unit of length
    variables: Variables = field(default_factory=dict)
    color: str = "black"
    font_size: float = 16.0
    stroke_width: str = "1"
    is_dashed: bool = False
    capitals: str = "none"


class Styler:
    def __init__(self, root: Element, canvas: tuple[int, int]) -> None:
        self.background = "#ffffffff"
        self.lacking: dict[Element, str] = {}  # in the styled tree, with what it is that we lack
        self.misplaced: set[Element] = set()  # those of them that could be anywhere
        self._root, self._canvas, self._sheets = root, canvas, StyleSheets(root, canvas)
        self._by_id = {f"#{element.get('id')}": element for element in reversed([*root.iter()])}
        self._copies, self._numbers = Element("defs"), count()
        self._using: set[Element] = set()
        self._modern_stops: set[Element] = set()
        self._depends: dict[Element, bool] = {}

    def styled(self) -> Element:
        root = self._styled(self._root, Inherited(self._canvas, 1.0))
        root.append(self._copies)
        return root

    def _styled(self, source: Element, outer: Inherited) -> Element:
        element = Element(source.tag, source.attrib)
        element.text, element.tail = source.text, source.tail
        element.attrib.pop("style", None)
        declared = self._sheets.declarations(source)
        if self._sheets.keyframes:
            declared += animation.from_keyframes(declared, self._sheets.keyframes)
        outer = _with_own_variables(outer, declared)
        css = self._apply(source, element, declared, outer)
        inner = self._handed_down(element, css, outer)
        element.extend(self._styled(child, inner) for child in source if child.tag != "style")
        if not self._modern_stops.isdisjoint(element):
            blend_in_oklab(element)
        if element.tag == "use":
            self._copy_target(element, inner)
        try:
            self._place(element, css, outer)
        except Lacking as lack:
            self._note(element, lack, misplaced=True)
        try:
            if source is self._root:
                self._set_background(css, inner)
            self._finish(element, css, inner)
        except Lacking as lack:
            self._note(element, lack)
        return element

    def _note(self, element: Element, lack: Lacking, misplaced: bool = False) -> None:
        self.lacking[element] = str(lack)
        if misplaced:
            self.misplaced.add(element)

    def _apply(
        self, source: Element, element: Element, declared: Declarations, outer: Inherited
    ) -> dict[str, str]:
        """Sets the attributes, and gives the properties that are none."""
        own = [
            (name, value)
            for name, value in element.items()
            if name in _PAINTS
            or (not name.lower().endswith("transform") and _NEEDS_WORK.search(value))
        ]
        for name, _ in own:
            del element.attrib[name]
        animated: Declarations = []
        try:
            animated = animation.from_smil(source)
        except Lacking as lack:
            self._note(element, lack, misplaced=True)
        css: dict[str, str] = {}
        steps = [(*one, False) for one in own] + [(*one, True) for one in declared]
        steps += [(*one, False) for one in animated if re.fullmatch(r"(?!href)[\w-]+", one[0])]
        # The colour comes first, since the others may be mixed from it.
        for name, given, is_css in sorted(steps, key=lambda step: step[0] != "color"):
            name = name.removeprefix("-webkit-")
            is_attribute = not is_css or (
                name not in _ONLY_IN_STYLE
                and name not in ("text-transform", "text-shadow")
                and (_PRESENTATION.fullmatch(name) or (name in _GEOMETRY and source.tag in _SHAPES))
            )
            values = element.attrib if is_attribute else css
            try:
                text = with_variables(given, outer.variables)
                values[name] = self._computed(name, text, element, outer) if is_attribute else text
            except (ValueError, OverflowError):
                if "var(" in given:  # this is found too late for an earlier value to hold
                    values.pop(name, None)
            except Lacking as lack:
                self._note(element, lack, misplaced=name in _GEOMETRY or name == "filter")
        return css

    def _computed(self, name: str, text: str, element: Element, outer: Inherited) -> str:
        text = text.strip()
        if name == "transform" or _PLAIN.fullmatch(text):
            return text
        current = outer.color if name == "color" else element.get("color", outer.color)
        current = outer.color if current == "inherit" else current
        if text in ("initial", "unset", "revert"):
            return _INITIAL.get(name, "inherit") if text == "initial" else "inherit"
        if name in _PAINTS and text.lower() == "currentcolor":
            return "inherit" if name == "color" else "currentColor"
        if element.tag == "stop" and name == "stop-color" and MODERN_COLOUR.search(text):
            self._modern_stops.add(element)
        if name in _PAINTS and not text.startswith("url("):
            return colour(text, current)
        if name == "d" and text.startswith("path("):
            return text[5:-1].strip(" '\"\n").replace("\\\n", "")
        if name.startswith(("clip", "mask")) and re.match(r"(?!url)[\w-]+\(", text):
            raise Lacking(f"{name}: {text.partition('(')[0]}()")
        if name not in _LENGTHS and not _NEEDS_WORK.search(text):
            return text
        whole = outer.view[name in _DOWN]
        if name not in _ACROSS | _DOWN:
            whole = 1 if name.endswith("opacity") else math.hypot(*outer.view) / math.sqrt(2)
        lengths = Lengths(whole, outer.font_size, self._canvas)
        return " ".join(_plain(token, lengths, current) for token in parse(text))

    def _handed_down(self, element: Element, css: dict[str, str], outer: Inherited) -> Inherited:
        changes: dict[str, object] = {}
        for name in ("color", "stroke-width"):
            if element.get(name, "inherit") != "inherit":
                changes[name.replace("-", "_")] = element.get(name)
        if "stroke-dasharray" in element.attrib:
            changes["is_dashed"] = element.get("stroke-dasharray") != "none"
        if "text-transform" in css:
            changes["capitals"] = css["text-transform"]
        if size := parse(element.get("font-size", "")):
            with suppress(ValueError, Lacking):
                changes["font_size"] = number(size[0], Lengths(outer.font_size, outer.font_size))
        scale = transforms.scale_of(element.get("transform", ""))
        if "scale" in css or re.search("scale|matrix|skew", css.get("transform", "")):
            scale = math.nan
        with suppress(ValueError, ZeroDivisionError):
            _, _, width, height = map(
                float, re.split(r"[\s,]+", element.get("viewBox", "").strip())
            )
            fit = min(self._canvas[0] / width, self._canvas[1] / height)
            is_root = outer.view is self._canvas
            changes["view"], scale = (width, height), scale * (fit if is_root else math.nan)
        if scale != 1:
            changes["scale"] = outer.scale * scale
        return replace(outer, **changes) if changes else outer  # type: ignore[arg-type]

    def _copy_target(self, use: Element, inner: Inherited) -> None:
        """What a <use> shows takes its variables from that, and not from where it is defined."""
        target = self._by_id.get(use.get("href", ""))
        if target is None or target in self._using:
            return
        if not (inner.variables and self._uses_variables(target)):
            return
        self._using.add(target)
        self._copies.append(copy := self._styled(target, inner))
        self._using.remove(target)
        for part in copy.iter():
            part.attrib.pop("id", None)
        copy.set("id", name := f"copy-of-use-{next(self._numbers)}")
        use.set("href", f"#{name}")

    def _uses_variables(self, target: Element) -> bool:
        if target not in self._depends:
            self._depends[target] = any(
                part.tag == "use" or "var(" in str([part.attrib, self._sheets.declarations(part)])
                for part in target.iter()
            )
        return self._depends[target]

    def _place(self, element: Element, css: dict[str, str], outer: Inherited) -> None:
        for name in ("offset-path", "offset", "perspective"):
            if css.get(name, "none") != "none":
                raise Lacking(name)
        origin = element.attrib.pop("transform-origin", None)
        if origin:
            css.setdefault("transform-origin", origin)
        attribute = element.get("transform", "")
        if not css.keys() & _OURS or not (attribute or css.keys() & set(transforms.PROPERTIES)):
            return
        box: transforms.Box = (0, 0, *outer.view)
        if css.get("transform-box", "view-box") != "view-box":
            box = transforms.bounding_box(element)
        if outer.view is self._canvas:  # the root is placed as a page's elements are
            css.setdefault("transform-origin", "center")
        lengths = Lengths(1, outer.font_size, self._canvas)
        element.set("transform", transforms.transform(css, attribute, box, lengths))

    def _finish(self, element: Element, css: dict[str, str], inner: Inherited) -> None:
        if style := ";".join(f"{name}:{css[name]}" for name in _ONLY_IN_STYLE if name in css):
            element.set("style", style)
        if element.text and inner.capitals in ("uppercase", "lowercase"):
            element.text = getattr(element.text, inner.capitals[:5])()
        if element.tag == "foreignObject" and (len(element) or (element.text or "").strip()):
            raise Lacking("<foreignObject>")
        if inner.is_dashed and "pathLength" in element.attrib:
            raise Lacking("dashes that are measured by pathLength")
        effect = css.get("vector-effect", element.get("vector-effect"))
        if effect == "non-scaling-stroke" and element.tag not in ("svg", "g", "use"):
            if math.isnan(inner.scale):
                raise Lacking("non-scaling-stroke under this transform")
            with suppress(ValueError, ZeroDivisionError):
                (width,) = parse(inner.stroke_width)
                element.set("stroke-width", str(number(width, Lengths()) / inner.scale))

    def _set_background(self, css: dict[str, str], inner: Inherited) -> None:
        for value in (value for name, value in css.items() if name.startswith("background")):
            if "gradient(" in value:
                raise Lacking("a CSS gradient as the background")
            for token in parse(value):
                with suppress(ValueError):
                    self.background = colour(token.serialize(), inner.color)


def _with_own_variables(outer: Inherited, declared: Declarations) -> Inherited:
    own = {name: value for name, value in declared if name.startswith("--")}
    if not own:
        return outer
    visible, variables = {**outer.variables, **own}, dict(outer.variables)
    for name, value in own.items():
        try:
            variables[name] = with_variables(value, visible, (name,))
        except ValueError:
            variables.pop(name, None)
    return replace(outer, variables=variables)


def _plain(token: Token, lengths: Lengths, current: str) -> str:
    """With arithmetic worked out, colours in hexadecimal, and no quotes around a link."""
    if token.type == "dimension" and token.lower_unit.startswith(("rem", "v")):
        return str(number(token, lengths))
    if token.type != "function":
        return str(token.serialize())
    with suppress(ValueError):
        return str(number(token, lengths))
    with suppress(ValueError):
        return colour(token.serialize(), current)
    plain = _shadow_part if token.lower_name == "drop-shadow" else _plain
    inner = " ".join(plain(part, lengths, current) for part in parse(written(token.arguments)))
    return f"{token.name}({inner})".replace('"', "")


def _shadow_part(token: Token, lengths: Lengths, current: str) -> str:
    """resvg takes the colour of a drop-shadow() for linear light."""
    try:
        *channels, alpha = bytes.fromhex(colour(token.serialize(), current)[1:])
    except ValueError:
        return _plain(token, lengths, current)
    linear = (c / 12.92 if c <= 10 else 255 * ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels)
    return f"#{bytes([*map(round, linear), alpha]).hex()}"
