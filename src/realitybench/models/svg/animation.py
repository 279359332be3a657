"""The still picture of an animation: its end if it stays there, or its start if it never ends."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from realitybench.models.svg.cascade import Declarations
from realitybench.models.svg.values import Lacking, arguments, parse, written

_WAITS_FOR_USER = re.compile(r"indefinite|click|mouse|focus|key")


def from_keyframes(
    declarations: Declarations, keyframes: Mapping[str, Mapping[float, Declarations]]
) -> Declarations:
    given = dict(declarations)
    longhands = " ".join(value for name, value in given.items() if name.startswith("animation-"))
    found: Declarations = []
    for animation in arguments(parse(given.get("animation", ""))):
        words = f"{written(animation)} {longhands}".replace(",", " ").split()
        for frames in (keyframes[word] for word in words if word in keyframes):
            if {"infinite", "forwards", "both"} & set(words):
                at_start = ("infinite" in words) != ("reverse" in words)
                found += frames.get(0 if at_start else 100, ())
    return found


def from_smil(element: Element) -> Declarations:
    """Of the <animate> elements and their like within it. They give attributes, not CSS."""
    found: Declarations = []
    for child in element:
        if not child.tag.startswith(("animate", "set")):
            continue
        loops = "indefinite" in (child.get("repeatCount"), child.get("repeatDur"))
        stays = child.get("fill") == "freeze" or (child.tag == "set" and "dur" not in child.attrib)
        if not (loops or stays) or _WAITS_FOR_USER.search(child.get("begin", "")):
            continue
        if child.tag == "animateMotion" or ("by" in child.attrib and not loops):
            raise Lacking(f"this <{child.tag}>")
        steps = child.get("values", "").strip("; \n").split(";")
        value = steps[0] or child.get("from") if loops else steps[-1] or child.get("to")
        if value and child.tag == "animateTransform":
            earlier = dict(found).get("transform", element.get("transform", ""))
            value = f"{earlier * (child.get('additive') == 'sum')} {child.get('type')}({value})"
        if value:
            found.append((child.get("attributeName", ""), value.strip()))
    return found
