"""A browser blends a gradient in Oklab if a stop has a colour of CSS Color 4; resvg, in sRGB."""

import re
from contextlib import suppress
from itertools import pairwise
from xml.etree.ElementTree import Element

from realitybench.models.svg.values import Lengths, colour, number, parse

MODERN_COLOUR = re.compile(r"(lab|lch|color|color-mix)\(", re.IGNORECASE)
STEPS = 16


def blend_in_oklab(gradient: Element) -> None:
    """Puts stops between its own."""
    stops = gradient.findall("stop")
    with suppress(ValueError):  # an offset or a colour that only resvg can settle
        blended = stops[:1]
        for first, last in pairwise(stops):
            blended += [*(_between(first, last, step / STEPS) for step in range(1, STEPS)), last]
        gradient[:] = blended


def _between(first: Element, last: Element, share: float) -> Element:
    ends = (stop.get("stop-color", "black") for stop in (first, last))
    mixed = colour(f"color-mix(in oklab, {', '.join(ends)} {share:%})")
    stop = Element("stop", {"stop-color": mixed})
    for name, default in (("offset", "0"), ("stop-opacity", "1")):
        (start,), (end,) = parse(first.get(name, default)), parse(last.get(name, default))
        stop.set(name, str(number(start, Lengths()) * (1 - share) + number(end, Lengths()) * share))
    return stop
