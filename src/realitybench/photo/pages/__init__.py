"""The suite's static pages."""

from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole

INDEX = "index.html"

# By template, the text by which a page is known to be ours. Stored pages have it, so it must stay.
_MARKS = {
    "review.html": b"</h1>\n<p>Verdicts and readings are those of ",
    "rating.html": b"<title>Rate photos</title>\n<style>\n  * { box-sizing: border-box; }",
}


def check_page(template: str, folder: Path) -> None:
    """Refuses a folder whose page is someone else's."""
    page = folder / INDEX
    if page.exists() and _MARKS[template] not in page.read_bytes().replace(b"\r\n", b"\n"):
        raise InputError(f"{page} is not this command's page; choose another --out")


def write_page(template: str, folder: Path, /, **values: object) -> Path:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    text = pages.get_template(template).render(values)
    write_whole(folder / INDEX, text.encode(errors="backslashreplace"))
    return folder / INDEX
