"""Run as a script: a job as JSON on stdin, a PNG on stdout, or the cause on stderr.

It imports nothing of the package, so that it starts quickly.
"""

import html
import json
import re
import sys
from contextlib import suppress
from xml.etree import ElementTree

MAX_MEMORY_BYTES = 4 * 2**30
# Each of these counts what a <use> copies.
MAX_ELEMENTS, MAX_LEVELS, MAX_FILTER_STEPS = 500_000, 128, 10_000
SVG, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"

_VARIABLE = re.compile(r"""(?<![\w-])(--[\w-]+)\s*:\s*+([^;{}<>"']{1,200})(?<![\s,])\s*+[;}"']""")


def self_contained(document: str, width: int, height: int) -> str:
    """The document at the given size, with no reference to anything outside itself."""
    # It starts at <svg, so there is no DOCTYPE, and with that no entity.
    if "xmlns:xlink" not in document:
        document = document.replace("<svg", f'<svg xmlns:xlink="{XLINK}"', 1)
    # A browser forgives these in a page, and a model writes as for one.
    document = re.sub(r"<!--.*?(-->|$)", "", document, flags=re.DOTALL)
    document = _plain_styles(document)
    document = re.sub(
        r"&(?!#)(\w+;)?", lambda found: html.escape(html.unescape(found[0])), document
    )
    root = ElementTree.fromstring(document)
    if style := root.get("style"):
        root.set("style", re.sub(r"\bbackground\s*:", "background-color:", style))
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{SVG}}}")
        for name, value in list(element.attrib.items()):
            if name.endswith("href") and not re.fullmatch(r"#[\w:.-]+", value):
                del element.attrib[name]
        # These two would take even "#name" for a file's name.
        if element.tag.rpartition("}")[2] in ("image", "feImage"):
            element.attrib.clear()
    _check_complexity(root)
    if "viewBox" not in root.attrib:
        sides = [_pixels(root.get("width"), width), _pixels(root.get("height"), height)]
        root.set("viewBox", f"0 0 {sides[0]} {sides[1]}")
    root.attrib.update(xmlns=SVG, width=str(width), height=str(height))
    return ElementTree.tostring(root, encoding="unicode")


def _plain_styles(document: str) -> str:
    """The renderer knows no CSS variables, and loses a rule to a ; in a font's address."""
    document = re.sub(r"""@import\s*(url\([^()<>]*\)|"[^"<>]*"|'[^'<>]*')\s*;""", "", document)
    values: dict[str, set[str]] = {}
    for name, value in _VARIABLE.findall(document):
        values.setdefault(name, set()).add(value)
    # The renderer would also drop what follows a variable in its rule.
    document = re.sub(r"""(?<![\w-])--[\w-]+\s*:[^;{}<>"=]{0,200};""", "", document)

    def value_of(use: re.Match[str]) -> str:
        """Which of several values holds would depend on the element."""
        found = values.get(use[1]) or {use[2] or use[0]}
        return next(iter(found)).strip() if len(found) == 1 else use[0]

    return re.sub(r"var\(\s*(--[\w-]+)\s*(?:,([^()<>]*))?\)", value_of, document)


def _check_complexity(root: ElementTree.Element) -> None:
    """A few lines that each use the one before ten times stand for billions of shapes."""
    by_id = {f"#{element.get('id')}": element for element in root.iter()}
    known: dict[ElementTree.Element, tuple[int, int, int]] = {}

    def measure(element: ElementTree.Element, level: int) -> tuple[int, int, int]:
        """The elements, levels and filter steps that it comes to."""
        if element not in known and level < MAX_LEVELS:
            known[element] = 0, 0, 0  # the renderer skips a <use> of what holds it
            inner = list(element)
            link = element.get("href") or element.get(f"{{{XLINK}}}href")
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
            raise ValueError(f"it is past the limit of {most:,} {what}")


def _pixels(length: str | None, default: int) -> str:
    number = re.fullmatch(r"\s*([\d.]+)(px)?\s*", length or "")
    return number[1] if number else str(default)


def main() -> None:
    import resvg_py

    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    document, width, height, font, family = json.load(sys.stdin.buffer)
    try:
        png = resvg_py.svg_to_bytes(
            self_contained(document, width, height),
            background="white",
            dpi=96,
            skip_system_fonts=True,
            font_files=[font],
            font_family=family,
            serif_family=family,
            sans_serif_family=family,
            monospace_family=family,
            cursive_family=family,
            fantasy_family=family,
        )
    except (ElementTree.ParseError, ValueError, RecursionError) as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(png)


if __name__ == "__main__":
    main()
