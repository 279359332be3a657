"""The pages of the manual, and the commands that they show."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    text = PAGES[page].read_text("utf-8")
    return [block for kind, block in FENCE.findall(text) if kind == language]


def command_lines(page, program="realitybench"):
    """The words after the program's name, without comments and redirection."""
    for block in blocks(page, "sh") + blocks(page, ""):
        for line in block.replace("\\\n", " ").splitlines():
            if found := re.match(rf"\s*(?:\$ )?(?:\w+=\S+ )*(?:\S*/)?{program} ([^>|&]*)", line):
                yield shlex.split(found[1], comments=True)
