"""Static pages that a command writes into a folder."""

from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole

INDEX = "index.html"


def check_own_page(folder: Path, mark: bytes) -> None:
    """Refuses a folder whose page is someone else's. Stored pages have `mark`, so it must stay."""
    page = folder / INDEX
    if page.exists() and mark not in page.read_bytes().replace(b"\r\n", b"\n"):
        raise InputError(f"{page} is not this command's page; choose another --out")


def render_page(template: Path, folder: Path, /, **values: object) -> Path:
    import jinja2

    loader = jinja2.FileSystemLoader(template.parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    text = pages.get_template(template.name).render(values)
    write_whole(folder / INDEX, text.encode(errors="backslashreplace"))
    return folder / INDEX
