"""Renew the output that the guides show: python -m scripts.make_outputs [PAGE...]

A `text` block holds what the command or code above it prints, with scripted models on loopback.
One that starts with "…" goes on from the line that begins as its second does, and one that ends in
"…" keeps its number of lines. A page is named as in guides/gate-an-app.md.
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.manual import GUIDES, PAGES, text_of
from tests.support.reader import follow, install_example_suite


def renew(page):
    with TemporaryDirectory() as folder, chdir(folder):
        shown = follow(page, quickly=False, only_to_last_output=True)
    text = text_of(page)
    for one in reversed(shown):
        text = text[: one.block.start(2)] + one.renewed + text[one.block.end(2) :]
    PAGES[page].write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as site:
        install_example_suite(Path(site))
        sys.path.insert(0, site)
        for page in sys.argv[1:] or GUIDES:
            renew(page)
