"""Paint plain shapes with `resvg`, a binding that writes its PNG in a third of `resvg_py`'s time.

It holds an older resvg, so it gets no text, filters, links or nested documents, which the newer
one draws better. For the rest, the two give the same picture.
"""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from resvg import render, usvg

_SHAPES = {"rect", "circle", "ellipse", "line", "polygon", "polyline", "path"}
_TAGS = _SHAPES | {"g", "defs", "title", "desc", "linearGradient", "radialGradient", "stop"}
_NOT_PLAIN = {"filter", "href", "style"}  # attributes
_UNMOVED = (1, 0, 0, 0, 1, 0)


def paint_if_plain(root: Element, background: bytes) -> bytes | None:
    """A PNG, or None if this is a job for the newer resvg."""
    elements = list(root.iter())
    if any(element.tag not in _TAGS for element in elements[1:]):
        return None
    if not all(_NOT_PLAIN.isdisjoint(element.attrib) for element in elements):
        return None
    options = usvg.Options.default()
    options.dpi, options.font_size = 96, 16
    red, green, blue = background
    try:
        tree = usvg.Tree.from_str(ElementTree.tostring(root, encoding="unicode"), options)
        return render(tree, _UNMOVED, bg_color=(red, green, blue, 255))
    except BaseException:  # a panic is no Exception, and the newer resvg has fewer
        return None
