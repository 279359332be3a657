"""The pages of the manual, and the commands that they show."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = {name: ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")} | {
    path.relative_to(DOCS).as_posix(): path for path in sorted(DOCS.rglob("*.md"))
}
GUIDES = ["tutorial.md", *(name for name in PAGES if name.startswith("guides/"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return [block for kind, block in FENCE.findall(text_of(page)) if kind == language]


def commands_in(block, program="realitybench"):
    """The words after the program's name, without redirection, and the exit status that is said."""
    for line in block.replace("\\\n", " ").splitlines():
        if found := re.match(rf"\s*(?:\w+=\S+ )*(?:\S*/)?{program} ([^>|&]*)", line):
            yield shlex.split(found[1], comments=True), int("# exits with 1" in line)


def command_lines(page, program="realitybench"):
    return [words for block in blocks(page, "sh") for words, _ in commands_in(block, program)]
