import numpy as np
import pytest

from realitybench.core.io.images import as_rgb
from realitybench.models.providers.svg import BadSvg, rasterise
from realitybench.models.svg import processes
from tests.support.scenes import RED_CIRCLE_PNG
from tests.support.server import chat

NS = 'xmlns="http://www.w3.org/2000/svg"'
HALF = '<rect width="50" height="100" fill="red"/>'
BARE = '<rect width="50" height="100"/>'


def pixels(reply):
    return as_rgb(rasterise(reply, 100, 100))


@pytest.mark.parametrize(
    "reply",
    [
        f'<svg {NS} width="100" height="100">{HALF}</svg>',
        f"<svg>{HALF}</svg>",
        f"<svg><!-- nested: <svg> <g> -->{HALF}</svg>",
        f"<svg><!-- --- half --- --><desc>a&nbsp;b & c &lt;</desc>{HALF}</svg> ends with `</svg>`.",
        f"<svg>{HALF}</svg> That is all, from `<svg>` to `</svg>`, unlike <svg></svg>.",
        '<svg style="background: red"><rect x="50" width="50" height="100" fill="white"/></svg>',
        f'I use an <svg> tag:\n```xml\n<?xml version="1.0"?>\n<svg {NS}>{HALF}</svg>\n```\nDone.',
        f'<svg><circle r="500"/></svg> No, rather: <svg><svg>{HALF}</svg></svg>',
        '<svg viewBox="0 0 2 2" width="100%"><rect width="1" height="2" fill="red"/></svg>',
        '<svg width="900000px" height="900000"><rect width="50%" height="100%" fill="red"/></svg>',
        f'<svg><defs><g id="h">{HALF}</g></defs><use xlink:href="#h"/></svg>',
        f"<svg><style>:root {{ --main: red }}</style>{HALF.replace('red', 'var(--main)')}</svg>",
        f'<svg style="--a:#f00"><style>rect {{ fill: var(--a, blue) }}</style>{BARE}</svg>',
        f"<svg><style>rect {{ --f: 'A'; font-family: var(--f); fill: red }}</style>{BARE}</svg>",
        f"<svg>{HALF.replace('red', 'var(--unset, red)')}</svg>",
        f"<svg><style>@import url('f?wght@400;700&a=b'); rect {{ fill: red }}</style>{BARE}</svg>",
    ],
)
def test_a_drawing_fills_the_size_on_white(reply):
    drawn = pixels(reply)
    assert drawn.shape == (100, 100, 3)
    assert (drawn[:, :50] == (255, 0, 0)).all()
    assert (drawn[:, 50:] == 255).all()


def test_text_in_any_font_is_drawn():
    assert (
        pixels('<svg><text y="50" font-size="40" font-family="Nowhere">Hi</text></svg>') < 50
    ).any()


def test_no_file_or_address_is_read(server, tmp_path):
    for name in ("red.png", "#red"):
        (tmp_path / name).write_bytes(RED_CIRCLE_PNG)
    size = 'width="100" height="100"'
    targets = [tmp_path / "red.png", "red.png", "#red", (tmp_path / "red.png").as_uri(), server.url]
    parts = [
        f'<image {size} href="{target}"/><image {size} xlink:href="{target}"/>'
        f'<filter id="f{n}"><feImage href="{target}"/></filter><rect {size} filter="url(#f{n})"/>'
        f'<use href="{target}"/><style>@import url({target});</style>'
        for n, target in enumerate(targets)
    ]
    drawn = pixels(f"<svg {NS}>{''.join(parts)}</svg>")
    assert np.array_equal(drawn[..., 0], drawn[..., 1])  # nothing red
    assert not server.calls


@pytest.mark.parametrize(
    "reply",
    [
        "A red circle.",
        "<svg><circle",
        "<svg><g></svg>",
        '<svg><!DOCTYPE svg [<!ENTITY x SYSTEM "red.png">]><text>&x;</text></svg>',
        "<svg>" + "<g>" * 5000 + "</g>" * 5000 + "</svg>",
    ],
    ids=range(5),
)
def test_what_cannot_be_drawn_says_so(reply):
    with pytest.raises(BadSvg):
        pixels(reply)


def test_a_drawing_that_stalls_the_renderer_is_ended(monkeypatch):
    monkeypatch.setattr(processes, "MAX_SECONDS", 0.5)
    noise = '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="1000000"/></filter>'
    with pytest.raises(BadSvg, match="takes over"):
        pixels(f'<svg>{noise}<rect width="100" height="100" filter="url(#f)"/></svg>')


def test_a_text_model_draws(server, connect):
    draft = "<think><svg></svg></think>"
    server.replies(chat(f"{draft}<svg>{HALF}</svg>"), chat(f"{draft}No."), chat("<svg>", "length"))
    ask = connect(medium="image", via="svg", size="100x60")
    drawing, words, cut_off = ask("a red {half}"), ask(), ask()
    assert "a red {half}" in server.calls[0].prompt
    assert "100 by 60" in server.calls[0].prompt
    assert as_rgb(drawing.image).shape == (60, 100, 3)
    assert (words.outcome, words.image) == ("answered", None)
    assert cut_off.outcome == "truncated"
