"""What is graded: one HTML document, from a file or a reply; a built folder; or a running app."""

import hashlib
import logging
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from realitybench.core.errors import InputError
from realitybench.core.io.reasoning import imported_response
from realitybench.core.io.text import open_text
from realitybench.core.types import Outcome, Response
from realitybench.web.tasks.routes import origin_of

log = logging.getLogger(__name__)

MAX_DOCUMENT_BYTES = 20 * 2**20
HTML = "text/html; charset=utf-8"

# Python takes these from the system, which may have them wrong.
_TYPES = {".html": HTML, ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}
# Possessive, or a long last line would be tried at every split.
_FENCE = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)[^\n`]*+\n", re.MULTILINE)
_DOCUMENT = re.compile(r"<!doctype html|<html[\s>]", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    document: str
    folder: Path | None = None
    url: str | None = None  # of a running app, which has no document here

    @property
    def origin(self) -> str:
        """Where it runs as an app. Nothing connects to that of a document or a folder."""
        return origin_of(self.url) if self.url else "http://localhost"

    @property
    def seed(self) -> str:
        """The same page always meets the same values, and no page can hold its own."""
        return hashlib.sha256(self.document.encode(errors="replace")).hexdigest()

    def file(self, path: str) -> tuple[bytes, str] | None:
        """The content and type at a path. Hidden files and those outside the folder have none."""
        if path in ("/", "/index.html"):
            return self.document.encode(errors="replace"), HTML
        parts = unquote(path).replace("\\", "/").strip("/").split("/")
        if not self.folder or any(part.startswith(".") for part in parts):
            return None
        try:
            file = self.folder.joinpath(*parts).resolve()
            file = (file / "index.html").resolve() if file.is_dir() else file
            kind = _TYPES.get(file.suffix) or mimetypes.guess_type(file)[0] or "text/plain"
            return (file.read_bytes(), kind) if file.is_relative_to(self.folder) else None
        except (OSError, ValueError):
            return None


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def site_of(answer: Response) -> Site:
    if answer.site is None:
        return site_in_reply(answer.text or "")
    if isinstance(answer.site, str) and is_url(answer.site):
        return Site("", url=answer.site)
    path = Path(answer.site)
    return Site(_read(path), path.resolve()) if path.is_dir() else site_of(read_answer(path))


def read_answer(path: Path) -> Response:
    """A file's content goes into the answer, so that another machine can grade it."""
    content = _read(path)
    if path.is_dir():
        return Response(Outcome.ANSWERED, site=path.resolve())
    if not _DOCUMENT.match(content.lstrip()):
        reply = imported_response(content)
        if reply.outcome is Outcome.TRUNCATED:
            log.warning("%s is truncated (%s), so its page is unfinished.", path, reply.detail)
        content = reply.text or ""
    return Response(Outcome.ANSWERED, content)


def _read(path: Path) -> str:
    file = path / "index.html" if path.is_dir() else path
    if not file.is_file():
        is_address = re.match(r"[\w.-]+:\d+(/|$)", str(path))
        raise InputError(
            f"{file} does not exist" + "; a URL begins with http://" * bool(is_address)
        )
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{file} is past the limit of 20 MB")
    try:
        with open_text(file, what="a web page or a model's reply") as text:
            return text.read()
    except UnicodeError:
        raise InputError(f"{file} has an unknown encoding; save it as UTF-8") from None


def site_in_reply(reply: str) -> Site:
    # A page may hold fences of its own, in a script or in sample text.
    if reply.lstrip().startswith("<"):
        return Site(_as_document(reply))
    blocks = _fenced(reply)
    pages = [code for tag, code in blocks if tag in ("html", "htm") or _DOCUMENT.search(code)]
    if pages:
        page = _final([code for code in pages if _DOCUMENT.search(code)] or pages)
    elif start := _DOCUMENT.search(reply):
        page = reply[start.start() :]
        page = page[: end + 7] if (end := page.lower().rfind("</html>")) > 0 else page
    else:
        page = blocks[0][1] if blocks else reply
    return Site(_as_document(page))


def _final(pages: list[str]) -> str:
    """The last, as a draft comes first. A much shorter one only quotes or outlines the page."""
    longest = max(map(len, pages))
    return next(page for page in reversed(pages) if len(page) >= longest / 2)


def _fenced(reply: str) -> list[tuple[str, str]]:
    blocks, position = [], 0
    while opening := _FENCE.search(reply, position):
        closing = re.compile(rf"(?:^[ \t]*|(?<=>)){opening[1]}[ \t]*\r?$", re.MULTILINE)
        end = closing.search(reply, opening.end())
        position = end.end() if end else len(reply)
        blocks.append((opening[2].lower(), reply[opening.end() : end.start() if end else None]))
    return blocks


def _as_document(code: str) -> str:
    if _DOCUMENT.search(code):
        return code
    is_script = not code.lstrip().startswith("<") and re.search(r"\bdocument\.\w", code)
    body = f'<div id="app"></div><script>{code}</script>' if is_script else code
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
