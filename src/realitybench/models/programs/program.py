"""cmd/NAME: a command line answers each item in a fresh folder."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from realitybench.core.errors import InputError, StopRun
from realitybench.core.io.file_trees import TooMuch, read_tree, walk
from realitybench.core.io.images import UnreadableImage, check_image, file_ending
from realitybench.core.io.reasoning import MOST_CHARACTERS, text_response
from realitybench.core.io.text import open_text
from realitybench.core.run.imported import IMAGE_ENDINGS
from realitybench.core.settings import OF_A_SERVICE, OF_A_WRITER, ModelOptions
from realitybench.core.store.artifacts import BUILT
from realitybench.core.suite import Suite
from realitybench.core.types import Model, Outcome, Request, Response
from realitybench.models.attachments import clean_content
from realitybench.models.programs.execution import Exit, anchored, check_exists, execute
from realitybench.models.programs.redaction import Secrets
from realitybench.models.providers import svg

PROMPT, FEEDBACK, PAGE = "prompt.txt", "feedback.txt", "index.html"
LOG_CHARACTERS = 20_000  # the end of what it prints beside its answer is kept as its reasoning

_NOT_RUN = (126, 127)  # a shell's statuses for a program that it cannot start


class CommandLine(NamedTuple):
    text: str
    start: Path  # the folder in which it was given


class Program(Model):
    def __init__(self, name: str, suite: Suite, options: ModelOptions, line: CommandLine) -> None:
        options.refuse(name, *OF_A_SERVICE, *OF_A_WRITER, "params")
        self._writes_svg = options.via == "svg"
        if not self._writes_svg:
            options.refuse(f"{name}, unless it is given --via svg", "via", "size")
        self._draws, self._takes_sites = suite.medium == "image", suite.takes_sites
        self._start, self._size = line.start.absolute(), svg.canvas_size(options.dimensions)
        self._command, self._seconds = anchored(line.text, self._start), options.seconds
        self._secrets = Secrets(line.text)
        self.identity = {"model": name, "command": line.text, "timeout": float(self._seconds)}
        if self._writes_svg:
            self.identity |= {"via": "svg", "size": self._size, "instruction": svg.INSTRUCTION}

    def prepare(self) -> None:
        check_exists(self._command)
        if self._writes_svg:
            svg.require_renderer()

    def respond(self, request: Request) -> Response:
        with TemporaryDirectory(prefix="work-", ignore_cleanup_errors=True) as made:
            folder = Path(made).resolve()
            given = self._fill(folder, request)
            ended = execute(
                self._command, folder, folder / PROMPT, self._start, self._seconds, request.stopping
            )
            if ended.cut_off:
                log = self._log(ended)
                return Response(Outcome.TRUNCATED, detail=ended.cut_off, reasoning=log)
            if ended.status:
                return self._failure(ended)
            try:
                return self._answer(folder, given, ended)
            except TooMuch as error:
                return Response(Outcome.TRUNCATED, detail=str(error), reasoning=self._log(ended))

    def _fill(self, folder: Path, request: Request) -> set[str]:
        """Gives the names of our own files, which are no part of the answer."""
        if request.files:
            shutil.copytree(request.files, folder, dirs_exist_ok=True)
            for path in folder.rglob("*"):  # so that what this turn writes is the newest
                os.utime(path, (time.time() - 3600,) * 2)
        files, parts = dict[str, bytes](), []
        for number, (role, text, images) in enumerate(request.messages):
            if role == "assistant":
                text = f"Your answer was:\n\n{text}\n\nThe feedback on it:"
            elif self._writes_svg and not number:
                text = svg.svg_prompt(text, self._size)
            names = []
            for content in map(clean_content, images):  # a set's own names may tell the truth
                names.append(f"input-{len(files) + 1}{file_ending(content)}")
                files[names[-1]] = content
            parts += [text, *([f"Attached, in this folder: {', '.join(names)}"] if names else [])]
        files[PROMPT] = "\n\n".join(parts).encode(errors="replace")
        if request.history:
            files[FEEDBACK] = request.history[-1].text.encode(errors="replace")
        for name, content in files.items():
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).write_bytes(content)
        return set(files)

    def _failure(self, ended: Exit) -> Response:
        """An agent exits so when its service is down or its key is wrong, whatever it has left."""
        said = ended.errors.strip() or ended.printed[-(2**16) :].decode(errors="replace")
        words = " ".join(self._secrets.in_log(said).split())[-300:]
        detail = f"the command exited with {ended.status}" + (f": {words}" if words else "")
        if ended.status in _NOT_RUN:
            raise StopRun(detail)
        return Response(Outcome.FAILED, detail=detail, billed=True)

    def _answer(self, folder: Path, given: set[str], ended: Exit) -> Response:
        """Raises TooMuch if the answer itself is."""

        def read(part: Path) -> dict[str, bytes]:
            found = read_tree(part, folder).items()
            return {n: self._secrets.in_answer(content) for n, content in found if n not in given}

        site = self._site(folder)
        try:
            files = read(folder)
        except TooMuch:
            files = read(folder / site) if site else {}
        if site:
            left = _page(folder, site, files)
        elif picture := self._picture(folder, given):
            left = self._drawing(picture.read_bytes(), is_svg=picture.suffix.lower() == ".svg")
        else:
            return replace(self._printed(ended.printed), files=files)
        return replace(left, files=files, reasoning=self._log(ended))

    def _site(self, folder: Path) -> str | None:
        """Beside a built site, the page at the top is only its source."""
        for site in (BUILT, ".") if self._takes_sites else ():
            page = Path(os.path.realpath(folder / site / PAGE))
            if page.is_relative_to(folder) and os.path.isfile(page):  # noqa: PTH113
                return site
        return None

    def _picture(self, folder: Path, given: set[str]) -> Path | None:
        """The newest. Beside an SVG that was asked for, a PNG is only the program's preview."""
        endings = (".svg",) if self._writes_svg else (*IMAGE_ENDINGS, ".svg")
        pictures = [
            path
            for path in (walk(folder, folder) if self._draws else ())
            if path.suffix.lower() in endings and path.name not in given and path.is_file()
        ]
        picture = max(pictures, key=lambda path: path.stat().st_mtime_ns, default=None)
        if picture and picture.stat().st_size > MOST_CHARACTERS:
            raise TooMuch
        return picture

    def _drawing(self, content: bytes, is_svg: bool) -> Response:
        if is_svg:
            return svg.drawn(self._text(content), self._size)
        try:
            check_image(content)
        except UnreadableImage as error:
            return Response(Outcome.EMPTY, detail=str(error))
        return Response(Outcome.ANSWERED, image=content)

    def _printed(self, content: bytes) -> Response:
        if len(content) > MOST_CHARACTERS:
            return text_response(content.decode("latin-1"))  # which says that it is too long
        if self._draws and not self._writes_svg:
            with suppress(UnreadableImage):
                check_image(content)
                return Response(Outcome.ANSWERED, image=content)
        return self._drawing(content, is_svg=True) if self._draws else self._text(content)

    def _text(self, content: bytes) -> Response:
        return text_response(self._secrets.in_answer(content).decode("utf-8-sig", "replace"))

    def _log(self, ended: Exit) -> str | None:
        printed = self._secrets.in_log(ended.printed.decode(errors="replace"))
        return printed[-LOG_CHARACTERS:].strip() or None


def _page(folder: Path, site: str, files: dict[str, bytes]) -> Response:
    """A page that cannot be read is the program's fault, and must not pass for the grader's."""
    page = Path(site, PAGE)
    with suppress(InputError, UnicodeError, OSError), open_text(folder / page) as text:
        if text.read() and page.as_posix() in files:
            return Response(Outcome.ANSWERED, site=site)
    return Response(Outcome.EMPTY, detail=f"its {page.as_posix()} is empty, or is not text")
