"""The parts of a reply that are code or data, in which a tag is only mentioned."""

import re
from bisect import bisect
from functools import cached_property

_SHORT = re.compile(
    r"(?<![`\w])`[^`\n]{1,200}`(?![`\w])"  # inline code
    r'|"\s{0,9}:\s{0,9}"(?:[^"\\\n]|\\.)*+"(?=\s{0,99}[,}])'  # a JSON object's text
)
_FENCE = re.compile(r"```+(\w?)")
# A doctype and the <html> after it are one start.
_PAGE = re.compile(r"<!doctype html[^<>]{0,200}>(?:\s*<html)?|<html[\s>]|</html>", re.IGNORECASE)
_DRAWING = re.compile(r"<svg[\s>]|</svg>")
_ANSWER_STARTS = re.compile(r"(?:\A|[>\]▷])\s*+(?:```\w*\s*+)?\Z")  # at once, or after a mark
_QUOTES = ('""', "''", "“”")


class Quotations:
    """Reasoning leaves drafts unfinished, so what opens before a place must also close after it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def hold(self, start: int, end: int) -> bool:
        return (
            self._text[start - 1 : start] + self._text[end : end + 1] in _QUOTES
            or bisect(self._short_edges, start) % 2 == 1
            or self._in_fence(start)
            or any(bisect(edges, start) % 2 for edges in self._document_edges)
        )

    def _in_fence(self, place: int) -> bool:
        places, names_language = self._fences
        before = bisect(places, place)
        return before % 2 == 1 and len(places) % 2 == 0 and not names_language[before]

    @cached_property
    def _short_edges(self) -> list[int]:
        return [edge for found in _SHORT.finditer(self._text) for edge in found.span()]

    @cached_property
    def _fences(self) -> tuple[list[int], list[bool]]:
        fences = list(_FENCE.finditer(self._text))
        return [fence.start() for fence in fences], [bool(fence[1]) for fence in fences]

    @cached_property
    def _document_edges(self) -> list[list[int]]:
        """For pages and for drawings: where each one starts and ends."""
        kinds = []
        for tags in (_PAGE, _DRAWING):
            edges: list[int] = []
            opened = None
            for tag in tags.finditer(self._text):
                if not tag[0].startswith("</"):
                    opened = tag.start()
                elif opened is not None:
                    edges += opened, tag.end()
                    opened = None
            # A page may leave out its end.
            if tags is _PAGE and opened is not None and _ANSWER_STARTS.search(self._text[:opened]):
                edges.append(opened)
            kinds.append(edges)
        return kinds
