"""The suite's static pages."""

from pathlib import Path

from realitybench.core.pages import check_own_page, render_page

# By template, the text by which a page is known to be ours.
_MARKS = {
    "review.html": b"</h1>\n<p>Verdicts and readings are those of ",
}


def check_page(template: str, folder: Path) -> None:
    check_own_page(folder, _MARKS[template])


def write_page(template: str, folder: Path, /, **values: object) -> Path:
    return render_page(Path(__file__).with_name(template), folder, **values)
