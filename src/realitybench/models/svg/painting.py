"""From a document to its PNG. A drawing can crash or stall this, so see `processes`."""

import io
import unicodedata
from functools import cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import resvg_py

from realitybench.core.fonts import SANS, SANS_FAMILY
from realitybench.models.svg.document import SVG, NotDrawn, self_contained
from realitybench.models.svg.styling import Styler

LEAST_SHARE = 1e-4  # of the picture; what covers less cannot change a verdict
_FAMILIES = ("font", "serif", "sans_serif", "monospace", "cursive", "fantasy")
_TEXT = ("text", "tspan", "textPath")


def paint(document: str, width: int, height: int) -> bytes:
    styler = Styler(self_contained(document, width, height), (width, height))
    root = styler.styled()
    for element in root.iter():
        if element.tag in _TEXT and not _has_glyphs(element):
            styler.lacking[element] = "a character that its font does not have"
    png = _rendered(root, styler.background)
    if styler.lacking and (root in styler.lacking or _would_show(root, styler)):
        raise NotDrawn(f"our SVG renderer lacks {next(iter(styler.lacking.values()))}")
    return png


def _rendered(root: Element, background: str) -> bytes:
    if "transform" in root.attrib:  # a browser measures this in pixels, and resvg by the viewBox
        inner = Element("svg", {k: v for k, v in root.items() if k != "transform"})
        inner.extend(root)
        turned = Element("g", transform=root.attrib["transform"])
        turned.append(inner)
        root = Element("svg", {side: root.attrib[side] for side in ("width", "height")})
        root.append(turned)
    root.set("xmlns", SVG)
    *channels, alpha = bytes.fromhex(background[1:])
    on_white = bytes(round(255 - (255 - level) * alpha / 255) for level in channels)
    has_text = next(root.iter("text"), None) is not None
    families: dict[str, Any] = {f"{name}_family": SANS_FAMILY for name in _FAMILIES}
    return resvg_py.svg_to_bytes(
        ElementTree.tostring(root, encoding="unicode"),
        background=f"#{on_white.hex()}",
        dpi=96,
        skip_system_fonts=True,
        font_files=[str(SANS)] if has_text else None,
        **families,
    )


def _would_show(root: Element, styler: Styler) -> bool:
    """Whether it matters what colour stands in for those elements.

    If not, they are unused, hidden or covered, and must not save a wrong answer from its grade.
    """
    from PIL import Image, ImageChops

    far = {"x": "-9999", "y": "-9999", "width": "19998", "height": "19998"}
    near = SubElement(root, "filter", id="stand-in-near")
    anywhere = SubElement(root, "filter", far, id="stand-in-anywhere", filterUnits="userSpaceOnUse")
    floods = [SubElement(near, "feFlood"), SubElement(anywhere, "feFlood")]
    for element in styler.lacking:
        if element.tag == "foreignObject":
            element.tag, element[:] = "rect", []
        elif element.tag.startswith("fe") or element.tag.endswith("Gradient"):
            return True
        place = "anywhere" if element in styler.misplaced else "near"
        element.set("filter", f"url(#stand-in-{place})")
    pictures = []
    for stand_in in ("black", "white"):
        for element in (*floods, *styler.lacking):
            element.attrib |= {"flood-color": stand_in, "stop-color": stand_in}
            if element.tag in _TEXT:
                element.set("fill", stand_in)
        pictures.append(Image.open(io.BytesIO(_rendered(root, styler.background))).convert("L"))
    unchanged = ImageChops.difference(*pictures).histogram()[:8]
    return sum(unchanged) < pictures[0].width * pictures[0].height * (1 - LEAST_SHARE)


def _has_glyphs(element: Element) -> bool:
    text = "".join([element.text or "", *(child.tail or "" for child in element)])
    shown = {c for c in text if not c.isascii() and unicodedata.category(c)[0] not in "CZM"}
    return all(_glyph(character) != _glyph("\uffff") for character in shown)


@cache
def _glyph(character: str) -> bytes:
    from PIL import ImageFont

    return bytes(ImageFont.truetype(SANS, 24).getmask(character))
