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
SVG, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"


def self_contained(document: str, width: int, height: int) -> str:
    """The document at the given size, with no reference to anything outside itself."""
    # It starts at <svg, so there is no DOCTYPE, and with that no entity.
    if "xmlns:xlink" not in document:
        document = document.replace("<svg", f'<svg xmlns:xlink="{XLINK}"', 1)
    # A browser forgives these in a page, and a model writes as for one.
    document = re.sub(r"<!--.*?(-->|$)", "", document, flags=re.DOTALL)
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
    if "viewBox" not in root.attrib:
        sides = [_pixels(root.get("width"), width), _pixels(root.get("height"), height)]
        root.set("viewBox", f"0 0 {sides[0]} {sides[1]}")
    root.attrib.update(xmlns=SVG, width=str(width), height=str(height))
    return ElementTree.tostring(root, encoding="unicode")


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
