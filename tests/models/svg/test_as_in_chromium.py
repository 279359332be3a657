import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from realitybench.core.io.images import as_rgb
from realitybench.models.providers.svg import rasterise
from realitybench.web.browser.chromium import find_chromium
from tests.support.drawings import AS_IN_A_BROWSER

SIDE, COLUMNS = 200, 10


@pytest.fixture(scope="module")
def in_chromium():
    """One screenshot of them all, each in a frame of its own."""
    frames = "".join(
        f'<iframe src="/{n}.svg" width={SIDE} height={SIDE} style="border:0;float:left"></iframe>'
        for n in range(len(AS_IN_A_BROWSER))
    )
    files = {f"{n}.svg": (one, "image/svg+xml") for n, one in enumerate(AS_IN_A_BROWSER.values())}
    files[""] = f'<body style="margin: 0">{frames}', "text/html"

    def serve(route):
        body, kind = files.get(route.request.url.rpartition("/")[2], ("", "text/plain"))
        route.fulfill(body=body, content_type=kind)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        page = browser.new_page(viewport={"width": SIDE * COLUMNS, "height": SIDE * COLUMNS})
        page.route("**/*", serve)
        page.goto("http://drawings.test/", timeout=120_000)
        sheet = as_rgb(page.screenshot(animations="disabled"))
    tiles = sheet.reshape(COLUMNS, SIDE, COLUMNS, SIDE, 3).swapaxes(1, 2)
    return dict(zip(AS_IN_A_BROWSER, tiles.reshape(-1, SIDE, SIDE, 3), strict=False))


@pytest.mark.parametrize("name", AS_IN_A_BROWSER)
def test_a_drawing_has_chromiums_pixels_but_for_its_edges(in_chromium, name):
    ours = as_rgb(rasterise(AS_IN_A_BROWSER[name], SIDE, SIDE)).astype(int)
    difference = np.abs(ours - in_chromium[name]).max(axis=2)
    assert (difference > 3).mean() < 0.025
    assert (difference > 100).mean() < 0.002
