"""Which binding of resvg paints a drawing must never show in its pixels."""

import numpy as np
import pytest

from realitybench.core.io.images import as_rgb
from realitybench.models.svg import painting

STOPS = '<stop stop-color="red"/><stop offset="1" stop-color="#00f8"/>'
PLAIN = [
    '<circle cx="40.3" cy="50" r="1.5em" fill="red"/><rect width="9mm" height="30%" rx="4"/>',
    '<g opacity=".5" transform="rotate(20)"><path d="M9 9C70 0 9 90 80 60z" stroke="teal"/></g>',
    '<polyline points="5,5 90,20 30,70" stroke="#f80" stroke-width="6" stroke-dasharray="9 4"/>',
    f'<radialGradient id="a">{STOPS}</radialGradient><circle r="70" fill="url(#a)"/>',
    "<style>svg { background: #fdd } .a { fill: green }</style><circle class='a' r='30'/>",
]
NOT_PLAIN = [
    '<text y="50">Hello</text>',
    '<svg opacity=".5" transform="translate(20)"><circle r="30"/></svg>',
    f'<radialGradient id="a" fr="30%">{STOPS}</radialGradient><radialGradient id="b" href="#a"/>'
    '<circle r="70" fill="url(#b)"/>',
]


def pixels(content):
    return as_rgb(painting.paint(f'<svg viewBox="0 0 100 100">{content}</svg>', 120, 90))


@pytest.mark.parametrize("content", PLAIN + NOT_PLAIN, ids=range(len(PLAIN + NOT_PLAIN)))
def test_a_drawing_is_as_the_newer_resvg_paints_it(content, monkeypatch):
    with monkeypatch.context() as patch:
        if content in PLAIN:
            patch.delattr(painting, "resvg_py")
        ours = pixels(content)
    monkeypatch.setattr(painting, "paint_if_plain", lambda root, background: None)
    assert np.array_equal(ours, pixels(content))
