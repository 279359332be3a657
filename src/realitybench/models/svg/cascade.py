"""What a document's style sheets and style attributes declare for each element."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from realitybench.models.svg.values import Lengths, Token, arguments, number, parse, written

Declarations = list[tuple[str, str]]  # names and values, of which the last valid one holds

_MEDIA = {  # a still picture on a light screen
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "hover": "hover",
    "pointer": "fine",
}

# Each is compiled to Python, and a policy uses the same few again and again.
_selectors = lru_cache(maxsize=1024)(cssselect2.compile_selector_list)


class StyleSheets:
    def __init__(self, root: Element, canvas: tuple[int, int]) -> None:
        self.keyframes: dict[str, dict[float, Declarations]] = {}  # by name, then by percentage
        self._canvas, self._matcher = canvas, cssselect2.Matcher()
        self._layers: dict[str, int] = {}
        self._matches: dict[Element, list[Token]] = {}
        sheets = ["".join(style.itertext()) for style in root.iter("style")]
        for sheet in sheets:
            self._add(tinycss2.parse_stylesheet(sheet), "", float("inf"))
        if sheets:
            for element in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
                self._matches[element.etree_element] = self._matcher.match(element)

    def declarations(self, element: Element) -> Declarations:
        """In rising order of precedence."""
        rules = [rule for _, _, pseudo, rule in self._matches.get(element, ()) if not pseudo]
        found = [one for _, ones in sorted(rules, key=lambda rule: rule[0]) for one in ones]
        if style := element.get("style"):
            found += tinycss2.parse_blocks_contents(style)
        return _declarations(found)

    def _add(self, nodes: Iterable[Token], selector: str, layer: float) -> None:
        nodes = list(nodes)
        if selector:
            with suppress(cssselect2.SelectorError):  # a browser drops such a rule too
                for compiled in _selectors(selector):
                    self._matcher.add_selector(compiled, (layer, nodes))
        for node in nodes:
            if node.type in ("qualified-rule", "at-rule"):
                self._add_rule(node, selector, layer)

    def _add_rule(self, rule: Token, outer: str, layer: float) -> None:
        prelude = tinycss2.serialize(rule.prelude).strip()
        inner = tinycss2.parse_blocks_contents(rule.content or ())
        kind = getattr(rule, "lower_at_keyword", None)
        if kind is None:
            self._add(inner, _nested(prelude, outer) if outer else prelude, layer)
        elif kind == "layer":
            for name in prelude.split(","):
                place = self._layers.setdefault(name.strip(), len(self._layers))
            self._add(inner, outer, place)
        elif kind.endswith("keyframes"):
            self.keyframes[prelude] = _frames(inner)
        elif (kind == "media" and any(map(self._holds, prelude.lower().split(",")))) or (
            kind == "supports" and not prelude.startswith("not")
        ):
            self._add(inner, outer, layer)

    def _holds(self, query: str) -> bool:
        tests = re.findall(r"\(\s*([\w-]+)\s*([:<>=]*)([^()]*)\)", query)
        holds = "print" not in query and all(self._has(*test) for test in tests)
        return holds != query.lstrip().startswith("not")

    def _has(self, feature: str, sign: str, value: str) -> bool:
        if not feature.endswith(("width", "height")):
            return _MEDIA.get(feature) == value.strip()
        with suppress(ValueError):
            (limit,) = parse(value)
            over = self._canvas[feature.endswith("height")] - number(limit, Lengths())
            sign = {"min": ">=", "max": "<="}.get(feature[:3], sign.replace(":", "="))
            return ("=" if not over else ">" if over > 0 else "<") in sign
        return False


def _nested(selector: str, outer: str) -> str:
    parts = (part if "&" in part else f"& {part}" for part in re.split(r",(?![^(]*\))", selector))
    return ",".join(parts).replace("&", f":is({outer})")


def _frames(rules: Iterable[Token]) -> dict[float, Declarations]:
    frames: dict[float, Declarations] = {}
    for rule in (rule for rule in rules if rule.type == "qualified-rule"):
        for stop in map(written, arguments(rule.prelude)):
            with suppress(ValueError):
                at = float({"from": "0", "to": "100"}.get(stop.lower(), stop.removesuffix("%")))
                found = _declarations(tinycss2.parse_blocks_contents(rule.content))
                frames.setdefault(at, []).extend(found)
    return frames


def _declarations(nodes: Iterable[Token]) -> Declarations:
    found = sorted((n for n in nodes if n.type == "declaration"), key=lambda n: n.important)
    return [
        (n.name if n.name.startswith("--") else n.lower_name, tinycss2.serialize(n.value).strip())
        for n in found
    ]
