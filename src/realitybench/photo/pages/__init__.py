"""The suite's static pages."""

from pathlib import Path

from realitybench.core.files import write_whole

INDEX = "index.html"


def write_page(template: str, folder: Path, /, **values: object) -> Path:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    text = pages.get_template(template).render(values)
    write_whole(folder / INDEX, text.encode(errors="backslashreplace"))
    return folder / INDEX
