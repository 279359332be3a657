"""Find the SVG document in a reply, and parse it within limits."""

import html
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

MAX_CHARACTERS = 2 * 2**20
# Each of these counts what a <use> copies.
MAX_ELEMENTS, MAX_LEVELS, MAX_FILTER_STEPS = 500_000, 128, 10_000
SVG, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"

_PIXELS = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 4 / 3}


class BadSvg(Exception):
    """The reply holds no SVG that a browser could draw within our limits: the model's fault."""


class NotDrawn(Exception):
    """Our renderer cannot draw this as a browser does. That is no fault of the model."""


def last_document(reply: str) -> str:
    """Matched from the end. A tag that prose mentions has no other tag beside it.

    Comments go first, since one may mention several.
    """
    reply = re.sub(r"(?s)<svg>\s*</svg>|<!--(?:(?!<!--).){0,1000}?-->", "", reply)
    tags = r"(?<=>)\s*</svg\s*>|<svg(?:\s[^<>]*)?(?<!/)>(?=\s*<(?!/))"
    depth = end = 0
    for tag in reversed(list(re.finditer(tags, reply))):
        if tag[0].lstrip().startswith("</"):
            end, depth = end or tag.end(), depth + 1
        elif depth:
            depth -= 1
            if not depth and end - tag.start() > MAX_CHARACTERS:
                raise BadSvg(f"the SVG is past the limit of {MAX_CHARACTERS // 2**20} MB")
            if not depth:
                return reply[tag.start() : end]
    raise BadSvg("the reply holds no complete SVG document")


def self_contained(document: str, width: int, height: int) -> Element:
    """The document with a viewBox, and with no reference to anything outside itself."""
    # It starts at <svg, so there is no DOCTYPE, and with that no entity.
    if "xmlns:xlink" not in document:
        document = document.replace("<svg", f'<svg xmlns:xlink="{XLINK}"', 1)
    # A browser forgives these in a page, and a model writes as for one.
    document = re.sub(r"<!--.*?(-->|$)", "", document, flags=re.DOTALL)
    document = re.sub(r"(?s)<!\[CDATA\[.*?(?:\]\]>|$)|&(?!#)(?:\w+;)?", _escaped, document)
    try:
        root = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError) as error:
        raise BadSvg(f"the SVG cannot be drawn: {error}") from None
    namespace = root.tag.removesuffix("svg")
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{SVG}}}").removeprefix(namespace)
        for name in [name for name in element.attrib if name.endswith("href")]:
            if re.fullmatch(r"#[\w:.-]+", link := element.attrib.pop(name)):
                element.set("href", link)
        # These two would take even "#name" for a file's name.
        if element.tag.rpartition("}")[2] in ("image", "feImage"):
            element.clear()
    _check_complexity(root)
    if "viewBox" not in root.attrib:
        sides = [_pixels(root.get("width"), width), _pixels(root.get("height"), height)]
        root.set("viewBox", root.get("viewbox", f"0 0 {sides[0]} {sides[1]}"))
    root.attrib.update(width=str(width), height=str(height))
    return root


def _escaped(found: re.Match[str]) -> str:
    return html.escape(html.unescape(found[0])) if found[0][0] == "&" else found[0]


def _check_complexity(root: Element) -> None:
    """A few lines that each use the one before ten times stand for billions of shapes."""
    by_id = {f"#{element.get('id')}": element for element in root.iter()}
    known: dict[Element, tuple[int, int, int]] = {}

    def measure(element: Element, level: int) -> tuple[int, int, int]:
        """The elements, levels and filter steps that it comes to."""
        if element not in known and level < MAX_LEVELS:
            known[element] = 0, 0, 0  # the renderer skips a <use> of what holds it
            inner = list(element)
            link = element.get("href")
            if element.tag == "use" and link in by_id:
                inner.append(by_id[link])
            styles = f"filter:{element.get('filter', '')};{element.get('style', '')}"
            filters = re.findall(r"""filter:\s*url\(['"]?(#[\w.-]+)""", styles)
            elements, levels, steps = 1, 1, sum(len(by_id.get(name, ())) for name in filters)
            for more, deeper, further in (measure(part, level + 1) for part in inner):
                elements, levels, steps = elements + more, max(levels, deeper + 1), steps + further
            known[element] = elements, levels, steps
        return known.get(element, (1, 1, 0))

    limits = {"elements": MAX_ELEMENTS, "levels": MAX_LEVELS, "filter steps": MAX_FILTER_STEPS}
    for count, (what, most) in zip(measure(root, 0), limits.items(), strict=True):
        if count > most:
            raise BadSvg(f"the SVG is past the limit of {most:,} {what}")


def _pixels(length: str | None, default: int) -> float:
    number = re.fullmatch(rf"\s*(\d*\.?\d+)({'|'.join(_PIXELS)})\s*", length or "")
    return float(number[1]) * _PIXELS[number[2]] if number else default
