"""Static pages that a command writes into a folder."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole

if TYPE_CHECKING:
    from jinja2 import Template

INDEX = "index.html"


def check_own_page(page: Path, mark: bytes) -> None:
    """Refuses a page that is someone else's. Stored pages have `mark`, so it must stay."""
    if page.exists() and mark not in page.read_bytes().replace(b"\r\n", b"\n"):
        raise InputError(f"{page} is not this command's page; choose another --out")


def render_page(template: Path, page: Path, /, **values: object) -> Path:
    write_whole(page, _compiled(template).render(values).encode(errors="backslashreplace"))
    return page


@cache
def _compiled(template: Path) -> "Template":
    import jinja2

    loader = jinja2.FileSystemLoader(template.parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.get_template(template.name)
